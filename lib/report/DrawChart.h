/// A grid of marks with axes, a legend and captions, as SVG.
#pragma once

#include "polydom/sets/Set.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polydom {

/// Marks differ in shape as well as in colour.
enum class Mark : std::uint8_t { Nothing, Inside, Missing, Extra, Unspoken };

struct Chart {
  struct Axis {
    std::string name; ///< Empty for an axis that is not drawn.
    Integer first;
    unsigned count = 1;
    bool moreBefore = false, moreAfter = false; ///< Points lie beyond the window.
  };
  struct Cell {
    unsigned column, row;
  };

  std::string title;
  std::vector<std::string> captions;
  Axis x, y;
  std::vector<Mark> marks; ///< Row by row, from the least y.
  std::vector<std::pair<Mark, std::string>> legend;
  std::optional<Cell> witness;
  std::string witnessLabel;
};

std::string svgOf(const Chart &chart);

/// The set, simplified, without its list of parameters. Its dimensions are i0, i1... unless it `keepsNames`.
std::string shortText(const Set &set, bool keepsNames = false);

} // namespace polydom
