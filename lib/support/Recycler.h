/// Vectors for the many short lists of one computation. Each thread keeps the small blocks that they free,
/// for the next vector to take at a tenth of the cost of the heap.
#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

namespace polydom::presburger {

class Blocks {
public:
  static void *take(std::size_t bytes) {
    const std::size_t size = sizeClass(bytes);
    if (size >= classCount)
      return ::operator new(bytes);
    Shelf &shelf = shelves[size];
    if (shelf.first == nullptr)
      return fresh(size);
    --shelf.count;
    return std::exchange(shelf.first, shelf.first->next);
  }

  static void give(void *block, std::size_t bytes) {
    const std::size_t size = sizeClass(bytes);
    if (size >= classCount || shelves[size].count >= mostKept) {
      ::operator delete(block);
      return;
    }
    ++shelves[size].count;
    shelves[size].first = new (block) Link{shelves[size].first};
  }

private:
  struct Link {
    Link *next;
  };
  struct Shelf {
    Link *first;
    std::size_t count;
  };
  struct Closer;

  static constexpr std::size_t grain = 128, classCount = 16;
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t mostKept = 0; // So that the sanitizer sees each use after free.
#else
  static constexpr std::size_t mostKept = 64;
#endif

  static std::size_t sizeClass(std::size_t bytes) { return (bytes - 1) / grain; }
  static void *fresh(std::size_t size);

  static inline constinit thread_local std::array<Shelf, classCount> shelves{};
};

template <class T> struct Recycler {
  using value_type = T;

  Recycler() = default;
  template <class Other> Recycler(const Recycler<Other> &) {}
  T *allocate(std::size_t count) { return static_cast<T *>(Blocks::take(count * sizeof(T))); }
  void deallocate(T *block, std::size_t count) { Blocks::give(block, count * sizeof(T)); }
  bool operator==(const Recycler &) const = default;
};

template <class T> using ShortVector = std::vector<T, Recycler<T>>;

} // namespace polydom::presburger
