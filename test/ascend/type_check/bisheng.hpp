// What bisheng has built in, declared so that clang can read PTO's A2/A3 headers as device code.
// Address spaces are enforced. The intrinsics take any arguments: PTO's own assertions do the
// checking. Compile with -fdelayed-template-parsing, which skips the instructions not in use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define __tf__
#define __in__
#define __out__
#define __global__
#define __cce_get_tile_ptr(tile) tile
#define __ubuf__ __attribute__((address_space(2)))
#define __cbuf__ __attribute__((address_space(3)))
#define __ca__ __attribute__((address_space(4)))
#define __cb__ __attribute__((address_space(5)))
#define __cc__ __attribute__((address_space(6)))
#define __fbuf__ __attribute__((address_space(7)))
#define __biasbuf__ __attribute__((address_space(8)))

using half = _Float16;

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_OUT };
enum IntrinsicOption { ATOMIC_S32, ATOMIC_SUM, DSB_DDR };
enum QuantMode_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  REQ8,
  VREQ8,
  QF322B8_PRE,
  VQF322B8_PRE,
  QF322F16_PRE,
  QF322BF16_PRE,
  QF322FP8_PRE,
  QF322HIF8_PRE,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  SHIFTS322S16,
  VSHIFTS322S16
};

namespace __cce_scalar {
enum addr_cal_mode_t {};
}

void set_flag(pipe_t from, pipe_t to, uint32_t flag);
void wait_flag(pipe_t from, pipe_t to, uint32_t flag);
void pipe_barrier(pipe_t pipe);
uint32_t get_block_idx();
template <class T>
void st_atomic(...);

struct Intrinsic {
  template <class... Arguments>
  uint64_t operator()(Arguments... arguments) const;
};

extern const Intrinsic copy_cbuf_to_ubuf, copy_gm_to_ubuf_align_b8, copy_gm_to_ubuf_align_b16,
    copy_gm_to_ubuf_align_b32, copy_ubuf_to_gm_align_b8, copy_ubuf_to_gm_align_b16,
    copy_ubuf_to_gm_align_b32, copy_ubuf_to_ubuf, dcci, dsb, get_block_num, get_ctrl,
    get_subblockdim, get_subblockid, ld_dev, max, sbitset0, sbitset1, set_atomic_add,
    set_atomic_bf16, set_atomic_f16, set_atomic_f32, set_atomic_none, set_atomic_s16,
    set_atomic_s32, set_atomic_s8, set_cmpmask, set_ctrl, set_deqscale, set_l3d_rpt, set_mask_count,
    set_mask_norm, set_st_atomic_cfg, set_vector_mask, trap, vabs, vadd, vadds, vand, vcmpvs_eq,
    vcmpvs_le, vcmpvs_lt, vconv_f162s16z, vconv_f162s32a, vconv_f162s32c, vconv_f162s32f,
    vconv_f162s32r, vconv_f162s32z, vconv_f322f16, vconv_f322f32f, vconv_f322f32z, vconv_f322s32a,
    vconv_f322s32c, vconv_f322s32f, vconv_f322s32r, vconv_f322s32z, vconv_s162f16, vconv_s162f32,
    vconv_s322f32, vconv_s322f32a, vconv_s322f32c, vconv_s322f32f, vconv_s322f32r, vconv_s322f32z,
    vdiv, vector_dup, vgather, vmax, vmaxs, vmins, vmul, vmuls, vsel, vshl, vshr, vsub;

#define __CCE__
#define __CCE_AICORE__ 220
#define __DAV_VEC__
#define PTO_COMM_NOT_SUPPORTED

// Two headers are read first, in PTO's host mode. Otherwise one defines AICORE in a syntax that
// only bisheng has, and the other takes string literals to lie in device memory.
#define __COSTMODEL
#define __gm__
#define bfloat16_t placeholder_for_bfloat16_t
#include <pto/common/type.hpp>
#undef __COSTMODEL
#include <pto/common/memory.hpp>
#undef __gm__
#undef bfloat16_t

#define __gm__ __attribute__((address_space(1)))
using bfloat16_t = __bf16;
