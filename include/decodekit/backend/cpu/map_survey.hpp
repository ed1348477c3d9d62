// One pass over a call's token map, which serves both the check for faults and the kernels.
#pragma once

#include "decodekit/backend/cpu/translated_masks.hpp"
#include "decodekit/core/jobs/masked_fill.hpp"
#include "decodekit/core/jobs/verify_draft.hpp"

namespace decodekit::detail::cpu {

/// The defaults stand for no map.
struct MapSurvey {
  /// A negative token wraps around to a higher one than any.
  uint64_t highest_token = 0;
  /// Whether each column has a higher token than the one before.
  bool ascends = true;
};

template <class Job>
struct Surveyed : Job {
  MapSurvey survey;
  /// If set, its masks take the place of their sources and the map.
  const TranslatedMasks* translated = nullptr;
};

struct Survey {
  template <uint32_t Bytes, class Offset>
  static DECODEKIT_SIMD MapSurvey run(const Offset* offsets, Range columns) {
    using Token = std::make_unsigned_t<Offset>;
    using V = Simd<Token, Bytes>;
    using Signed = Simd<Offset, Bytes>;
    const auto token_at = [&](uint32_t column) -> Token {
      return column + static_cast<Token>(load(offsets + column));
    };
    V numbers = V::all(columns.begin) + V::template table<LaneNumber>();
    V highest{};
    Signed descents{};
    uint32_t column = columns.begin;
    for (; column + V::kLanes < columns.end; column += V::kLanes) {
      const Signed here = Signed::load(offsets + column);
      highest = lane_max(highest, numbers + here.template as<Token>());
      descents = descents | less(Signed::load(offsets + column + 1), here);
      numbers = numbers + V::all(V::kLanes);
    }
    MapSurvey survey{overall_max(highest).lanes[0], overall_or(descents) == 0};
    for (; column < columns.end; ++column) {
      survey.highest_token = larger<uint64_t>(survey.highest_token, token_at(column));
      survey.ascends &=
          column + 1 == columns.end || load(offsets + column) <= load(offsets + column + 1);
    }
    return survey;
  }
};

template <class Job>
MapSurvey survey_map(const Processor& processor, const Job& job) {
  const IntArray offsets = job.masks.map.offsets;
  if (!is_given(offsets) || job.positions == 0) return {};
  const auto survey = [&](const auto* given) {
    const Range columns{job.masks.first_column, job.masks.first_column + job.cols};
    return dispatch<Survey, InstructionSet::kAvx2>(processor.instructions, given, columns);
  };
  return offsets.narrow != nullptr ? survey(offsets.narrow) : survey(offsets.wide);
}

/// A job without masks stays as it is.
template <class Job>
Job with_survey(const Processor& /*processor*/, const Job& job) {
  return job;
}

template <class Bits>
Surveyed<FillJob<Bits>> with_survey(const Processor& processor, const FillJob<Bits>& job) {
  return {job, survey_map(processor, job)};
}

template <class Format, class Transform>
Surveyed<SelectJob<Format, Transform>> with_survey(const Processor& processor,
                                                   const SelectJob<Format, Transform>& job) {
  return {job, survey_map(processor, job)};
}

/// A VerifyJob whose selection is surveyed.
template <class Format>
struct Verification {
  Surveyed<SelectJob<Format>> select;
  Requests requests;
};

template <class Format>
Verification<Format> with_survey(const Processor& processor, const VerifyJob<Format>& job) {
  return {with_survey(processor, job.select), job.requests};
}

}  // namespace decodekit::detail::cpu
