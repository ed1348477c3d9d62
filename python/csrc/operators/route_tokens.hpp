#pragma once

#include "bits.hpp"
#include "decodekit/ops/route_tokens.hpp"
#include "decodekit/schedule/tuning.hpp"

namespace decodekit::pytorch {

template <class Backend>
struct RouteTokensOperator {
  static constexpr const char* kName = "route_tokens";
  static constexpr const char* kPlainSchema =
      "(Tensor ids, SymInt experts, int block) -> (Tensor, Tensor, Tensor, Tensor)";

  static std::string general_arguments() {
    return "Tensor ids, SymInt experts, int block, Tensor? count, Tensor(a!) counts"
           ", Tensor(b!) offsets, Tensor(c!) permutation, Tensor(d!) inverse, Tensor(e!)? error";
  }

  static std::tuple<Tensor, Tensor, Tensor, Tensor> plain(const Tensor& ids, int64_t experts,
                                                          int64_t block) {
    check_sizes(experts, block);
    const auto integers = [&](Sizes sizes) { return new_tensor(ids, sizes, ScalarType::Int); };
    const Tensor counts = integers({experts});
    const Tensor offsets = integers({experts + 1});
    const Tensor permutation = integers({permutation_size(ids.numel(), experts, block)});
    const Tensor inverse = integers(ids.sizes());
    general(ids, experts, block, {}, counts, offsets, permutation, inverse, {});
    return {counts, offsets, permutation, inverse};
  }

  static void general(const Tensor& ids, int64_t experts, int64_t block,
                      const OptionalTensor& count, const Tensor& counts, const Tensor& offsets,
                      const Tensor& permutation, const Tensor& inverse,
                      const OptionalTensor& error) {
    Call call{"ids", ids, error};
    check_sizes(experts, block);
    if (ids.numel() > detail::tuning::max_pairs_in_one_launch(static_cast<uint32_t>(experts)))
      call.needs_scratch();
    const auto integers = [&](const char* name, const Tensor& tensor) {
      return call.writes(name, tensor).visit_span<int32_t>([](auto span) { return span; });
    };
    const Routing out{integers("counts", counts), integers("offsets", offsets),
                      integers("permutation", permutation), integers("inverse", inverse)};
    if (out.counts.size != experts) {
      refuse("counts: ", out.counts.size, " elements for ", experts, " experts");
    }
    const RouteOptions options = up_to(call, RouteOptions{}.padded_to(block), count);
    launch_on_ids<Backend>(call, call.reads("ids", ids), [&](auto& queue, auto matrix) {
      return route_tokens(queue, matrix, out, options);
    });
  }

 private:
  static void check_sizes(int64_t experts, int64_t block) {
    require_within("experts", experts, 1, kMaxExperts);
    require_within("block", block, 1, kMaxExtent);
  }
};

}  // namespace decodekit::pytorch
