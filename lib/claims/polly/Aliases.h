/// Which of its loads a SCoP may take for parameters.
#pragma once

#include "claims/polly/ScevText.h"
#include "program/Original.h"

namespace polydom::formats {

/// Marks each load of the claim's program that no write of the region can reach, so that it is a parameter.
/// A write cannot if alias analysis says so, or if Polly's run-time check compares the two arrays. Nor can
/// one in an `omitted` block: the claim says that those never run, and up to the first one that does, every
/// load is as marked. As for Polly, such loads from one address are then one value.
void fixHoistedLoads(Claim &claim, const WrittenClaim &written, const RegionCode &code,
                     std::span<const BlockId> omitted);

} // namespace polydom::formats
