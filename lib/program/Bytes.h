/// The interpreter's memory: bytes by address, each of them open, known or poison.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace polydom {

class Bytes {
public:
  /// From 0 to 255, or one of the two below.
  using Byte = std::int16_t;
  static constexpr Byte open = -1, poison = -2;

  Byte read(std::uint64_t address) const {
    for (const auto &[start, contents] : constants)
      if (address - start < contents.size())
        return static_cast<unsigned char>(contents[address - start]);
    const auto line = lines.find(address / lineSize);
    return line == lines.end() ? open : line->second[address % lineSize];
  }

  void write(std::uint64_t address, Byte byte) {
    if (read(address) == byte)
      return;
    const auto [line, isNew] = lines.try_emplace(address / lineSize);
    if (isNew)
      line->second.fill(open);
    line->second[address % lineSize] = byte;
    ++version;
  }

  /// Opens every byte but the constants.
  void forget() {
    if (lines.empty())
      return;
    lines = Lines();
    ++version;
  }

  std::vector<std::pair<std::uint64_t, std::string_view>> constants;
  std::uint64_t version = 0; ///< Grows with each change.

private:
  static constexpr std::size_t lineSize = 32;
  using Lines = std::unordered_map<std::uint64_t, std::array<Byte, lineSize>>;
  Lines lines;
};

} // namespace polydom
