#pragma once

#include "decodekit/core/jobs/argmax.hpp"

namespace decodekit {
namespace detail {

struct Requests {
  uint32_t count;
  IntArray row_offsets;
  IntArray drafts;
  int64_t draft_stride;
  /// The most rows that the drafts and the output leave room for.
  uint32_t max_rows;
  IntOutput tokens;
  int64_t token_stride;
  uint32_t token_cols;
  IntOutput accepted;
};

/// `select` finds the target's token for every row; its own sink has no output.
template <class Format>
struct VerifyJob {
  SelectJob<Format> select;
  Requests requests;
};

/// A request's target rows: one per draft token, and one more for the bonus token.
struct RequestRows {
  uint32_t first;
  uint32_t count;
  uint32_t fault;
};

DECODEKIT_FUNCTION RequestRows locate(Requests requests, uint32_t positions, uint32_t request) {
  const int64_t first = read(requests.row_offsets, request);
  const int64_t end = read(requests.row_offsets, uint64_t{request} + 1);
  if (first < 0 || end < first || end > positions || end - first > requests.max_rows) {
    return {0, 0, kDraftRowsFault};
  }
  return {static_cast<uint32_t>(first), static_cast<uint32_t>(end - first), kNoFault};
}

/// A request's draft token for row `i`, or -1 past the room for drafts.
DECODEKIT_FUNCTION int64_t draft_token(Requests requests, uint32_t request, uint32_t i) {
  const uint64_t slot = static_cast<uint64_t>(request * requests.draft_stride) + i;
  return i + 1 < requests.max_rows ? read(requests.drafts, slot) : -1;
}

/// Whether the target's `token` for row `i` of a request confirms the draft token there.
DECODEKIT_FUNCTION bool confirms_draft(RequestRows rows, uint32_t i, int64_t draft, int64_t token) {
  return i + 1 < rows.count && draft == token && token >= 0;
}

DECODEKIT_FUNCTION void write_token(Requests requests, uint32_t request, uint32_t i,
                                    int64_t token) {
  write(requests.tokens, static_cast<uint64_t>(request * requests.token_stride) + i, token);
}

}  // namespace detail
}  // namespace decodekit
