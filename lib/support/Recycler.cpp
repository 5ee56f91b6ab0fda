#include "support/Recycler.h"

namespace polydom::presburger {

/// Empties the shelves when their thread ends, and makes them look full to whatever is freed later.
struct Blocks::Closer {
  ~Closer() {
    for (Shelf &shelf : shelves) {
      while (shelf.first != nullptr)
        ::operator delete(std::exchange(shelf.first, shelf.first->next));
      shelf.count = mostKept;
    }
  }
};

void *Blocks::fresh(std::size_t size) {
  thread_local const Closer closer;
  return ::operator new((size + 1) * grain);
}

} // namespace polydom::presburger
