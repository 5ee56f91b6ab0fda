#include "polydom/sets/PiecewiseAffine.h"

#include "sets/Isl.h"

#include <cstdlib>
#include <ostream>

namespace polydom {

Result<PiecewiseAffine> PiecewiseAffine::ofGraph(const Set &graph, const std::optional<Set> &known) {
  if (graph.dimensions() == 0)
    return Error{"the graph of a function needs a dimension for its value"};
  return askIsl(graph.context(), [&](const IslQuestion &question) {
    const Owned<isl_map> map(isl_map_move_dims(isl_map_from_range(operand(question, graph).release()),
                                               isl_dim_in, 0, isl_dim_out, 0, graph.dimensions() - 1));
    isl_pw_multi_aff *least = isl_map_lexmin_pw_multi_aff(isl_map_copy(map.get()));
    std::shared_ptr<isl_pw_aff> function(isl_pw_multi_aff_get_pw_aff(least, 0), isl_pw_aff_free);
    isl_pw_multi_aff_free(least);
    const auto withinKnown = [&](isl_map *raw) {
      return Owned<isl_map>(known ? isl_map_intersect_params(raw, operand(question, *known).release()) : raw);
    };
    const Owned<isl_map> back = withinKnown(isl_map_from_pw_aff(isl_pw_aff_copy(function.get())));
    if (!question.answer(isl_map_is_equal(withinKnown(isl_map_copy(map.get())).get(), back.get())))
      throw Abandoned{{"the set gives some point more than one value"}};
    return PiecewiseAffine(graph, std::move(function));
  });
}

Result<std::optional<Integer>> PiecewiseAffine::at(const ParameterValues &values, const Point &point) const {
  if (point.size() + 1 != points.dimensions())
    return Error{"the function takes " + std::to_string(points.dimensions() - 1) + " coordinates, not " +
                 std::to_string(point.size())};
  const Result<Set> slice = askIsl(points.context(), [&](const IslQuestion &question) {
    isl_set *raw = operand(question, points).release();
    for (unsigned index = 0; index < point.size(); ++index)
      raw = isl_set_fix_val(raw, isl_dim_set, index, toVal(question.ctx(), point[index]));
    return question.set(raw);
  });
  const Result<std::vector<Point>> found = slice ? slice->points(values) : slice.error();
  if (!found)
    return found.error();
  return found->empty() ? std::optional<Integer>() : std::optional(found->front().back());
}

isl_pw_aff *PiecewiseAffine::toIsl() const { return isl_pw_aff_copy(function.get()); }

std::string PiecewiseAffine::str() const {
  const std::unique_ptr<char, decltype(&std::free)> text(isl_pw_aff_to_str(function.get()), std::free);
  return text.get();
}

std::ostream &operator<<(std::ostream &out, const PiecewiseAffine &function) { return out << function.str(); }

} // namespace polydom
