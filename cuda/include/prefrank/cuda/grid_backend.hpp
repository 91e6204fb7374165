// The back end of nn/ on a grid of blocks of 256 threads, in warps of 32. This is all of the GPU's
// logic, and it is plain C++, so tests run it on an imitation. A Machine gives the rest:
//
//   launch(blocks, kernel)     calls kernel(thread) in each thread of each block
//   thread                     block(), index(), sync(), shared() with a scalar for each thread,
//                              and exchange(value, mask), which swaps with lane (index ^ mask)
//   gemm(column_major_product) as cuBLAS defines it
//   allocate, upload, download, allow_rounding
#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "prefrank/nn/backend.hpp"

namespace prefrank::gpu {

using nn::idx;

inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;
inline constexpr int warps_in_block = block_size / warp_size;

/// c[m, n] = a[m, k] b[k, n], where an operand's row_step now lies between columns.
template <class T>
struct column_major_product {
  idx m;
  idx n;
  idx k;
  nn::operand<T> a;
  nn::operand<T> b;
  nn::sink<T> c;
  idx c_step;
  idx c_batch_step;
  idx batch;
  bool exact;
};

template <class T, class Thread>
struct warp_lanes {
  Thread thread;

  template <class F>
  PREFRANK_KERNEL void each(idx count, F f) const {
    for (int i = thread.index() % warp_size; i < count; i += warp_size) f(idx{i});
  }

  template <class F>
  [[nodiscard]] PREFRANK_KERNEL T sum(idx count, F f) const {
    return reduce(count, f, T{0}, [](T x, T y) { return x + y; });
  }

  template <class F>
  [[nodiscard]] PREFRANK_KERNEL T max(idx count, F f) const {
    return reduce(count, f, std::numeric_limits<T>::lowest(),
                  [](T x, T y) { return x > y ? x : y; });
  }

  template <class F, class Join>
  [[nodiscard]] PREFRANK_KERNEL T reduce(idx count, F f, T value, Join join) const {
    each(count, [&](idx i) { value = join(value, f(i)); });
    for (int mask = warp_size / 2; mask > 0; mask /= 2)
      value = join(value, thread.exchange(value, mask));
    return value;
  }
};

namespace detail {

/// A block is a tile, 2^shift columns wide.
template <class F>
struct element_kernel {
  idx rows;
  idx cols;
  unsigned tiles;  ///< Across.
  int shift;
  F f;

  template <class Thread>
  PREFRANK_KERNEL void operator()(Thread thread) const {
    const idx row = idx{thread.block() / tiles} * (block_size >> shift) + (thread.index() >> shift);
    const idx col = (idx{thread.block() % tiles} << shift) + (thread.index() & ((1 << shift) - 1));
    if (row < rows && col < cols) f(row, col);
  }
};

/// A warp for each row.
template <class T, class F>
struct row_kernel {
  idx rows;
  F f;

  template <class Thread>
  PREFRANK_KERNEL void operator()(Thread thread) const {
    const idx row = idx{thread.block()} * warps_in_block + thread.index() / warp_size;
    if (row < rows) f(warp_lanes<T, Thread>{thread}, row);
  }
};

/// A block for 32 columns of a group. Its warps take the rows in turn.
template <class T, class F>
struct sum_kernel {
  nn::row_groups groups;
  idx cols;
  unsigned tiles;
  nn::sink<T> out;
  F f;

  template <class Thread>
  PREFRANK_KERNEL void operator()(Thread thread) const {
    const idx group = thread.block() / tiles;
    const int warp = thread.index() / warp_size;
    const idx col = idx{thread.block() % tiles} * warp_size + thread.index() % warp_size;
    T total = 0;
    const idx end = col < cols ? groups.start(group + 1) : 0;
    for (idx row = groups.start(group) + warp; row < end; row += warps_in_block)
      total += f(row, col);
    T* const totals = thread.shared() + thread.index();
    *totals = total;
    thread.sync();
    if (warp > 0 || col >= cols) return;
    for (idx other = warp_size; other < block_size; other += warp_size) total += totals[other];
    out.put(group * cols + col, total);
  }
};

}  // namespace detail

template <class Machine>
struct grid_backend : Machine {
  using scalar = typename Machine::scalar;
  using lanes = warp_lanes<scalar, typename Machine::thread>;
  static constexpr idx cached_elements = idx{1} << 28;  ///< Launches cost more than cache misses.

  /// A row-major matrix is its transpose in column-major order, and (a b)' = b' a'.
  static void multiply(const nn::product<scalar>& p) {
    Machine::gemm({p.cols, p.rows, p.inner, p.b, p.a, p.out, p.out_row_step, p.out_batch_step,
                   p.batch, p.exact});
  }

  template <class F>
  static void for_each(idx rows, idx cols, F f) {
    if (cols == 0) return;
    const int shift =
        std::countr_zero(std::bit_ceil(static_cast<unsigned>(std::min<idx>(cols, block_size))));
    const idx tiles = nn::divided_up(cols, idx{1} << shift);
    start(nn::divided_up(rows, block_size >> shift) * tiles,
          detail::element_kernel<F>{rows, cols, static_cast<unsigned>(tiles), shift, f});
  }

  template <class F>
  static void for_each_row(idx rows, idx /*cols*/, F f) {
    start(nn::divided_up(rows, warps_in_block), detail::row_kernel<scalar, F>{rows, f});
  }

  template <class F>
  static void sum_rows(nn::row_groups groups, idx cols, nn::sink<scalar> out, F f) {
    const idx tiles = nn::divided_up(cols, warp_size);
    start(groups.count * tiles,
          detail::sum_kernel<scalar, F>{groups, cols, static_cast<unsigned>(tiles), out, f});
  }

  static idx chains() { return 1; }

  template <class F>
  static void concurrently(idx count, const F& f) {
    for (idx i = 0; i < count; ++i) f(i);
  }

 private:
  template <class Kernel>
  static void start(idx blocks, const Kernel& kernel) {
    if (blocks > 0) Machine::launch(static_cast<unsigned>(blocks), kernel);
  }
};

}  // namespace prefrank::gpu
