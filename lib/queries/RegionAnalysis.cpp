#include "polydom/domains/RegionAnalysis.h"

#include "queries/KeptAnalysis.h"

namespace polydom {

RegionAnalysis::RegionAnalysis(Program program, DomainOptions options)
    : analyses(std::make_unique<queries::Analyses>(std::move(program), std::move(options))) {}

RegionAnalysis::RegionAnalysis(const RegionAnalysis &other)
    : RegionAnalysis(other.program(), other.options()) {}
RegionAnalysis::RegionAnalysis(RegionAnalysis &&other) noexcept = default;
RegionAnalysis::~RegionAnalysis() = default;

RegionAnalysis &RegionAnalysis::operator=(RegionAnalysis other) noexcept {
  analyses.swap(other.analyses);
  return *this;
}

const Program &RegionAnalysis::program() const { return analyses->program; }
const DomainOptions &RegionAnalysis::options() const { return analyses->options; }

Result<Domains> RegionAnalysis::domains() {
  return analyses->ask([](queries::KeptAnalysis &kept) -> Result<Domains> {
    return Domains{kept.parameters().parameters, kept.output().blocks(), kept.exclusions()};
  });
}

/// isl reorders the constraints of a set as it works with it, and the check follows their order. So it is
/// built from sets that no caller has held.
Result<RuntimeCheck> RegionAnalysis::runtimeCheck(const RuntimeCheckOptions &options) {
  return analyses->ask([&](queries::KeptAnalysis &kept) {
    const domains::ParameterList &list = kept.parameters();
    presburger::SetWriter writer(kept.analysis().workspace().table, list.vars, list.names);
    return buildRuntimeCheck({list.parameters, kept.output().blocks(), kept.output().exclusions(writer)},
                             options);
  });
}

} // namespace polydom
