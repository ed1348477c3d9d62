// Plain argmax and the fused selection: one job, with or without masks.
#pragma once

#include "decodekit/core/ordering.hpp"
#include "decodekit/core/token_row.hpp"

namespace decodekit {
namespace detail {

struct NoTransform {};

/// Where winners go, and in what form.
struct TokenSink {
  IntOutput out;
  int64_t no_token;
  bool as_shard_keys;
};

template <class Encoding, class Masks = NoMask, class Function = NoTransform>
struct ArgmaxJob {
  using Format = Encoding;
  using Bits = typename Format::Bits;
  using Transform = Function;

  uint32_t positions;
  uint32_t cols;
  TokenSink tokens;
  /// Optional: the bits of each winner.
  DECODEKIT_GLOBAL Bits* values;
  DECODEKIT_GLOBAL uint32_t* error_word;
  RowSource<const Bits> logits;
  Masks masks;
  Transform transform;
};

template <class Format, class Transform = NoTransform>
using SelectJob = ArgmaxJob<Format, MaskSource, Transform>;

template <class Format>
DECODEKIT_FUNCTION auto locate(ArgmaxJob<Format> job, uint32_t position) {
  return token_row(find_row(job.logits, position), job.cols, MaskSource{}, {kInactiveRow, nullptr});
}

template <class Format, class Transform>
DECODEKIT_FUNCTION auto locate(SelectJob<Format, Transform> job, uint32_t position) {
  const auto logits = find_row(job.logits, position);
  return token_row(logits, job.cols, job.masks, find_row(job.masks.rows, position));
}

/// A caller's transform, with what it needs to know of one row.
template <class Transform>
struct RowTransform {
  Transform transform;
  int32_t row;
  uint32_t first_column;
};

template <class Job, class Element>
DECODEKIT_FUNCTION auto row_transform(Job job, TokenRow<Element> row) {
  return RowTransform<typename Job::Transform>{job.transform, row.row, row.mask.first_token};
}

DECODEKIT_CALLS_ANY_FUNCTOR
template <class Format, class Transform>
DECODEKIT_FUNCTION float transformed(RowTransform<Transform> row, uint32_t bits, uint32_t column) {
  const auto value = bit_cast<float>(format::widen(Format{}, bits));
  return row.transform(value, row.row, static_cast<int32_t>(row.first_column + column));
}

/// The key by which a column competes.
template <class Format>
DECODEKIT_FUNCTION uint32_t column_key(RowTransform<NoTransform> /*row*/, uint32_t bits,
                                       uint32_t /*column*/) {
  return Format::order_key(bits);
}

template <class Format, class Transform>
DECODEKIT_FUNCTION uint32_t column_key(RowTransform<Transform> row, uint32_t bits,
                                       uint32_t column) {
  return order_key(transformed<Format>(row, bits, column));
}

/// What a sink stores for a winner.
DECODEKIT_FUNCTION int64_t encode(TokenSink sink, Candidate winner, NoMask /*masks*/) {
  return is_none(winner) ? sink.no_token : int64_t{winner.column};
}

DECODEKIT_FUNCTION int64_t encode(TokenSink sink, Candidate winner, MaskSource masks) {
  if (is_none(winner)) return sink.no_token;
  winner.column += masks.first_column;
  if (sink.as_shard_keys) return to_shard_key(winner);
  return token_of(masks.map, winner.column);
}

/// What the optional output of values stores for a winner.
template <class Format>
DECODEKIT_FUNCTION typename Format::Bits winner_bits(
    DECODEKIT_GLOBAL const typename Format::Bits* logits, Candidate winner) {
  return is_none(winner) ? static_cast<typename Format::Bits>(Format::kLowest)
                         : load(logits + winner.column);
}

template <class Job>
DECODEKIT_FUNCTION void emit(Job job, uint32_t position,
                             DECODEKIT_GLOBAL const typename Job::Bits* logits, Candidate winner) {
  write(job.tokens.out, position, encode(job.tokens, winner, job.masks));
  if (job.values != nullptr) {
    store(job.values + position, winner_bits<typename Job::Format>(logits, winner));
  }
}

/// Turns reduced shard keys into tokens.
struct KeysJob {
  uint32_t positions;
  DECODEKIT_GLOBAL const int64_t* keys;
  TokenSink tokens;
  TokenMap map;
  /// Every key names a column below this.
  uint32_t cols;
  DECODEKIT_GLOBAL uint32_t* error_word;
};

struct DecodedKey {
  int64_t token;
  uint32_t fault;
};

DECODEKIT_FUNCTION DecodedKey decode(KeysJob job, uint32_t position) {
  const Candidate winner = from_shard_key(load(job.keys + position));
  if (is_none(winner)) return {job.tokens.no_token, kNoFault};
  const uint32_t token = winner.column < job.cols ? token_of(job.map, winner.column) : kAllBits;
  if (token > kMaxExtent) return {job.tokens.no_token, kTokenMapFault};
  return {token, kNoFault};
}

}  // namespace detail
}  // namespace decodekit
