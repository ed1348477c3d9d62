// select_tokens, verify_draft and masked_fill.
#include "cuda/mask_sets.cuh"

namespace bench {

std::size_t share_of(std::size_t bytes, double share) {
  return static_cast<std::size_t>(static_cast<double>(bytes) * share);
}

/// Requests whose drafts are the target's tokens, except that every fourth is wrong.
class Drafts {
 public:
  Drafts(const std::vector<int64_t>& targets, std::size_t drafts)
      : group_(drafts + 1),
        requests_(targets.size() / group_),
        expected_(targets.size(), -1),
        row_offsets_(row_offsets()),
        drafts_(guess(targets)),
        tokens_(targets.size()),
        accepted_(requests_) {}

  template <class T>
  dk::Status verify(dk::cuda::Queue& queue, const dk::Rows<T>& logits, const dk::Bitmask& mask,
                    const dk::Vocabulary& vocabulary) const {
    return dk::verify_draft(
        queue, logits, mask,
        {row_offsets_.span(), dk::Matrix{drafts_.data(), requests_, group_ - 1, group_}},
        {dk::Matrix{tokens_.data(), requests_, group_}, accepted_.span()}, vocabulary);
  }

  void check() const { must(tokens_.to_host() == expected_, "the verified tokens are wrong"); }

 private:
  [[nodiscard]] std::vector<int64_t> row_offsets() const {
    std::vector<int64_t> offsets(requests_ + 1);
    for (std::size_t i = 0; i <= requests_; ++i) offsets[i] = static_cast<int64_t>(i * group_);
    return offsets;
  }

  std::vector<int64_t> guess(const std::vector<int64_t>& targets) {
    std::vector<int64_t> guesses = targets;
    bool reached = true;
    for (std::size_t row = 0; row < targets.size(); ++row) {
      if (row % 4 == 2) ++guesses[row];
      reached |= row % group_ == 0;
      if (reached) expected_[row] = targets[row];
      reached &= guesses[row] == targets[row] && targets[row] >= 0;
    }
    return guesses;
  }

  std::size_t group_;
  std::size_t requests_;
  std::vector<int64_t> expected_;
  Array<int64_t> row_offsets_;
  Array<int64_t> drafts_;
  Array<int64_t> tokens_;
  Array<int64_t> accepted_;
};

/// Its floor reads the masks, and each run of 32 logits of which any is allowed.
template <class T>
void measure_select(Measurement& measurement, const LogitsCase& input) {
  const LogitSets<T> logits{input};
  const MaskSets masks{input};
  const Array<int64_t> tokens{input.rows};
  const Call select = [&](std::size_t set) {
    must(dk::select_tokens(measurement.queue(), logits.view(set), masks.view(set), tokens.span(),
                           masks.vocabulary()));
  };
  select(0);
  check_winners(logits, tokens.data(), masks.columns());

  if (input.operation == Operation::kSelect) {
    measurement.time_decodekit(masks.sets(), select);
  } else {
    const Drafts drafts{tokens.to_host(), input.drafts};
    const Call verify = [&](std::size_t set) {
      must(drafts.verify(measurement.queue(), logits.view(set), masks.view(set),
                         masks.vocabulary()));
    };
    verify(0);
    drafts.check();
    measurement.time_decodekit(masks.sets(), verify);
  }
  measurement.time_cold_floor(
      masks.bytes(logits.positions) + share_of(logits.bytes(), masks.share_with(true)), 0);
}

/// Its floor reads the masks, writes each run of 32 logits of which any is banned, and reads those
/// runs of which some are also allowed.
template <class T>
void measure_fill(Measurement& measurement, const LogitsCase& input) {
  const LogitSets<T> logits{input};
  const MaskSets masks{input};
  const Call call = [&](std::size_t set) {
    must(dk::masked_fill(measurement.queue(), logits.view(set), masks.view(set),
                         masks.vocabulary()));
  };
  call(0);
  check_each(input.rows * input.cols, [at = logits.positions, mask = masks.columns(),
                                       cells = logits.cells()] __device__(std::size_t i) {
    const std::size_t place = at.place(i / at.cols, i % at.cols);
    const bool is_kept = !at.is_active(i / at.cols) || mask.allows(i / at.cols, i % at.cols);
    return cells[place] == (is_kept ? logit_at<T>(place) : dk::lowest<T>());
  });

  measurement.time_decodekit(masks.sets(), call);
  const double banning = masks.share_with(false);
  const double mixed = std::max(banning + masks.share_with(true) - 1, 0.0);
  measurement.time_cold_floor(masks.bytes(logits.positions) + share_of(logits.bytes(), mixed),
                              share_of(logits.bytes(), banning));
}

void measure_masked(Measurement& measurement, const LogitsCase& input) {
  with_dtype(input.dtype, [&](auto zero) {
    using T = decltype(zero);
    (input.operation == Operation::kFill ? measure_fill<T> : measure_select<T>)(measurement, input);
  });
}

}  // namespace bench
