// Finds a job's bad indices ahead of its kernel, so that a failed call changes nothing.
#pragma once

#include "decodekit/backend/cpu/expert_ids.hpp"
#include "decodekit/backend/cpu/map_survey.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/core/jobs/gather_rows.hpp"
#include "decodekit/core/row_map.hpp"

namespace decodekit::detail::cpu {

/// Every kind of fault in a job, and a description of the first.
struct Faults {
  template <class... Parts>
  void add(uint32_t fault, const Parts&... description) {
    if (kinds == kNoFault) first = Status{Status::Code::kIndexOutOfRange, description...};
    kinds |= fault;
  }

  template <class Element>
  void add_row(uint32_t fault, const char* name, const RowSource<Element>& source,
               uint32_t position) {
    if (kinds == kNoFault) first = faulty_row(name, source.map, source.rows, position);
    kinds |= fault;
  }

  uint32_t kinds = kNoFault;
  Status first;
};

/// If any column of a token map is faulty, so is the one with the highest token.
template <class Job>
bool has_faulty_column(const Surveyed<Job>& job) {
  const auto highest = static_cast<int64_t>(job.survey.highest_token);
  MaskSource only_highest = job.masks;
  only_highest.first_column = 0;
  only_highest.map.offsets = {nullptr, &highest};
  return is_faulty_column(only_highest, 0);
}

template <class Element>
bool has_faulty_row(const RowSource<Element>& source, uint32_t positions) {
  Element* rows[kRowBatch];
  for (uint32_t first = 0; source.indirect && first < positions; first += kRowBatch) {
    if (find_rows(source, Range{0, positions}.from(first, kRowBatch), rows)) return true;
  }
  return false;
}

template <class Job>
Faults find_faults(const Processor& /*processor*/, const Surveyed<Job>& job) {
  Faults faults;
  const bool is_suspect =
      has_faulty_row(job.logits, job.positions) || has_faulty_row(job.masks.rows, job.positions);
  for (uint32_t position = 0; is_suspect && position < job.positions; ++position) {
    const uint32_t fault = locate(job, position).fault;
    if ((fault & kLogitsRowFault) != 0) faults.add_row(fault, "logits", job.logits, position);
    if ((fault & kMaskRowFault) != 0) faults.add_row(fault, "mask", job.masks.rows, position);
  }
  if (!is_given(job.masks.map.offsets) || job.positions == 0) return faults;
  if (!has_faulty_column(job)) return faults;
  for (uint32_t column = 0; column < job.cols; ++column) {
    if (!is_faulty_column(job.masks, column)) continue;
    const uint32_t whole_column = job.masks.first_column + column;
    faults.add(kTokenMapFault, "the token map: column ", whole_column, " has the offset ",
               read(job.masks.map.offsets, whole_column),
               ", and so a token that the mask or the vocabulary lacks");
    break;
  }
  return faults;
}

template <class Job>
Faults find_logits_faults(const Job& job) {
  Faults faults;
  if (!has_faulty_row(job.logits, job.positions)) return faults;
  for (uint32_t position = 0; position < job.positions; ++position) {
    if (find_row(job.logits, position).row != kFaultyRow) continue;
    faults.add_row(kLogitsRowFault, "logits", job.logits, position);
  }
  return faults;
}

template <class Id>
Faults find_id_faults(const Processor& processor, const ExpertIds<Id>& ids) {
  Faults faults;
  if (!dispatch<HasFaultyId>(processor.instructions, ids)) return faults;
  const uint32_t tokens = live_rows(ids.count, ids.tokens);
  for (uint32_t token = 0; token < tokens; ++token) {
    for (uint32_t slot = 0; slot < ids.slots; ++slot) {
      const Id id = id_at(ids, token, slot);
      if (expert_of(id, ids.experts) != kFaultyExpert) continue;
      faults.add(kExpertIdFault, "ids: slot ", slot, " of token ", token, " is ", id,
                 ", but there are ", ids.experts, " experts");
    }
  }
  return faults;
}

template <class Copy>
Faults find_faults(const Processor& /*processor*/, const GatherJob<Copy>& job) {
  return find_logits_faults(job);
}

template <class Format>
Faults find_faults(const Processor& /*processor*/, const ArgmaxJob<Format>& job) {
  return find_logits_faults(job);
}

inline Faults find_faults(const Processor& /*processor*/, const KeysJob& job) {
  Faults faults;
  for (uint32_t position = 0; position < job.positions; ++position) {
    if (decode(job, position).fault == kNoFault) continue;
    faults.add(kTokenMapFault, "keys: key ", position, " names column ",
               from_shard_key(load(job.keys + position)).column, ", which has no token");
  }
  return faults;
}

template <class Format>
Faults find_faults(const Processor& processor, const Verification<Format>& job) {
  Faults faults = find_faults(processor, job.select);
  const Requests& requests = job.requests;
  for (uint32_t request = 0; request < requests.count; ++request) {
    if (locate(requests, job.select.positions, request).fault == kNoFault) continue;
    faults.add(kDraftRowsFault, "row offsets: request ", request, " runs from ",
               read(requests.row_offsets, request), " to ", read(requests.row_offsets, request + 1),
               ", but there are ", job.select.positions, " rows and a request has room for ",
               requests.max_rows);
  }
  return faults;
}

inline Faults find_faults(const Processor& /*processor*/, const PopcountJob& /*job*/) { return {}; }

template <class Id>
Faults find_faults(const Processor& processor, const PackJob<Id>& job) {
  return find_id_faults(processor, job.ids);
}

template <class Id>
Faults find_faults(const Processor& processor, const RouteJob<Id>& job) {
  return find_id_faults(processor, job.ids);
}

}  // namespace decodekit::detail::cpu
