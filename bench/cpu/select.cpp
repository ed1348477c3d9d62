// select_tokens and verify_draft, which share their kernel.
#include "cpu/masks.hpp"

namespace bench {
namespace {

template <class T>
class Selection {
 public:
  Selection(Context& context, const CpuLogitsCase& input)
      : context_(context),
        input_(input),
        logits_(context, input),
        masks_(input, logits_.cycle, logits_.sets) {}

  Measured select() {
    auto* tokens = context_.output.hold<int32_t>(input_.rows);
    for (std::size_t set = 0; set < logits_.cycle; ++set) {
      select_into(tokens, set);
      for (std::size_t i = 0; i < input_.rows; ++i)
        must(tokens[i] == expected_token(set, i), "a token is wrong");
    }
    return masks_.time(context_, logits_, [&](std::size_t set) { select_into(tokens, set); });
  }

  /// Every draft is right, so a request ends early only at a row without a token.
  Measured verify() {
    const std::size_t group = input_.drafts + 1;
    const std::size_t requests = input_.rows / group;
    std::vector<int32_t> offsets(requests + 1);
    for (std::size_t i = 0; i <= requests; ++i) offsets[i] = static_cast<int32_t>(i * group);
    std::vector<int32_t> drafts(logits_.sets * input_.rows);
    for (std::size_t set = 0; set < logits_.sets; ++set)
      select_into(&drafts[set * input_.rows], set);

    std::vector<int32_t> tokens(input_.rows);
    std::vector<int32_t> accepted(requests);
    const Call call = [&](std::size_t set) {
      must(dk::verify_draft(
          context_.queue, logits_.view(set), masks_.view(set),
          {dk::Span{offsets.data(), offsets.size()},
           dk::Matrix{&drafts[set * input_.rows], requests, input_.drafts, group}},
          {dk::Matrix{tokens.data(), requests, group}, dk::Span{accepted.data(), requests}},
          masks_.vocabulary()));
    };
    for (std::size_t set = 0; set < logits_.cycle; ++set) {
      call(set);
      for (std::size_t i = 0; i < input_.rows; ++i) {
        const bool is_reached = i % group == 0 || tokens[i - 1] >= 0;
        must(tokens[i] == (is_reached ? expected_token(set, i) : -1), "a token is wrong");
      }
    }
    return masks_.time(context_, logits_, call);
  }

 private:
  void select_into(int32_t* tokens, std::size_t set) {
    const auto call = [&](auto... transform) {
      must(dk::select_tokens(context_.queue, logits_.view(set), masks_.view(set),
                             dk::Span{tokens, input_.rows}, masks_.vocabulary(), transform...));
    };
    // No fp16 case has a transform, which saves compiling its kernel.
    if constexpr (!std::is_same_v<T, dk::Half>) {
      if (input_.extra == Extra::kTransform)
        return call([](float value, int32_t /*row*/, int32_t /*column*/) { return 2 * value; });
    }
    call();
  }

  /// Also adds the position to the floor.
  int32_t expected_token(std::size_t set, std::size_t position) {
    if (logits_.is_active(position)) masks_.count(set, position, logits_.row(set, position));
    const int32_t col = logits_.winner(
        set, position, [&](std::size_t i) { return masks_.allows(set, position, i); });
    return col < 0 ? -1 : static_cast<int32_t>(masks_.token_of(static_cast<std::size_t>(col)));
  }

  Context& context_;
  const CpuLogitsCase& input_;
  LogitSets<T> logits_;
  Masks masks_;
};

}  // namespace

Measured measure_select(Context& context, const CpuLogitsCase& input) {
  return with_dtype(input.dtype, [&](auto element) {
    return Selection<decltype(element)>{context, input}.select();
  });
}

Measured measure_verify(Context& context, const CpuLogitsCase& input) {
  return with_dtype(input.dtype, [&](auto element) {
    return Selection<decltype(element)>{context, input}.verify();
  });
}

}  // namespace bench
