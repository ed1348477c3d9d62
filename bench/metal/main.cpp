// Times the published cases on an Apple GPU, by the GPU's own clock.
#include <numeric>
#include <set>

#include "common/cases.hpp"
#include "common/logits.hpp"
#include "metal/gpu.hpp"

namespace dk = decodekit;
using namespace bench;
using example::Gpu;
using example::must;

namespace {

constexpr const char* kUsage = R"(usage: bench_metal [--json | --try]
  --json  print JSON instead of a table
  --try   make one call of each operation, and time nothing)";

class Bench {
 public:
  explicit Bench(bool only_tries) : only_tries_(only_tries) {}

  [[nodiscard]] const dk::Status& status() const { return queue_.status(); }

  [[nodiscard]] std::string name() const {
    const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    return std::string{"Metal, "} + gpu_.device()->name()->utf8String();
  }

  double measure(const LogitsCase& input) {
    must(input.dtype != Dtype::kFp16, "no published case is in fp16");
    const std::vector<float> row = example::random_logits(input.cols + input.skipped);
    return input.dtype == Dtype::kFp32 ? measure(input, row)
                                       : measure(input, example::to_bfloat16<dk::BFloat16>(row));
  }

  double measure(const ExpertsCase& input) {
    const std::size_t pairs = input.tokens * input.top;
    const std::size_t words = (input.experts + 31) / 32;
    const std::size_t tiles = (input.tokens + input.rows_per_tile - 1) / input.rows_per_tile;
    std::vector<int32_t> chosen(pairs);
    std::minstd_rand random;
    for (int32_t& id : chosen) id = static_cast<int32_t>(random() % input.experts);

    const Gpu::Buffer ids_buffer = gpu_.upload(chosen);
    const Gpu::Buffer bits_buffer = gpu_.upload(make_masks(MaskKind::kHalf, input.tokens, words));
    const Gpu::Buffer out_buffer = allocate<int32_t>((2 + tiles) * input.experts + 2 * pairs);
    return time([&](std::size_t /*call*/) {
      const dk::Matrix ids{address<const int32_t>(ids_buffer), input.tokens, input.top};
      const dk::BitMatrix bits{address<uint32_t>(bits_buffer), input.tokens, input.experts,
                               input.row_major ? words : 1, input.row_major ? 1 : input.tokens};
      if (input.operation == Operation::kPack) return dk::pack_bits(queue_, ids, bits);

      const dk::Span counts{address<int32_t>(out_buffer), input.experts};
      const dk::Span offsets{counts.data + input.experts, input.experts};
      int32_t* const rest = offsets.data + input.experts;
      if (input.operation == Operation::kRoute) {
        return dk::route_tokens(queue_, ids,
                                {counts, offsets, {rest, pairs}, {rest + pairs, pairs}});
      }
      const dk::Partials partials{dk::Matrix{rest, input.experts, tiles}, input.rows_per_tile};
      return dk::vertical_popcount(queue_, bits, counts, partials);
    });
  }

 private:
  static constexpr std::size_t kCalls = 64;
  /// Calls take turns on copies of the logits up to this size, so that no cache holds them.
  static constexpr std::size_t kRotatedBytes = std::size_t{256} << 20;

  template <class T>
  double measure(const LogitsCase& input, const std::vector<T>& row) {
    const std::size_t size = input.rows * row.size();
    const std::size_t copies =
        std::clamp<std::size_t>(kRotatedBytes / sizeof(T) / size, 1, calls());
    const Gpu::Buffer logits_buffer = allocate<T>(copies * size);
    for (std::size_t first = 0; first < copies * size; first += row.size()) {
      std::ranges::copy(row, static_cast<T*>(logits_buffer->contents()) + first);
    }
    std::vector<int32_t> reversed(input.rows);
    std::iota(reversed.rbegin(), reversed.rend(), 0);

    const std::size_t words = (input.cols + 31) / 32;
    const Gpu::Buffer mask_buffer = gpu_.upload(make_masks(input.mask, input.rows, words));
    const Gpu::Buffer index_buffer = gpu_.upload(reversed);
    const Gpu::Buffer out_buffer = allocate<T>(size);
    return time([&](std::size_t call) {
      T* const first = address<T>(logits_buffer) + call % copies * size + input.skipped;
      const dk::Matrix logits{first, input.rows, input.cols, row.size()};
      const dk::Bitmask mask{address<const uint32_t>(mask_buffer), input.rows, words};
      const dk::Span tokens{address<int32_t>(out_buffer), input.rows};
      switch (input.operation) {
        case Operation::kArgmax:
          return dk::argmax(queue_, logits, tokens);
        case Operation::kSelect:
          return dk::select_tokens(queue_, logits, mask, tokens);
        case Operation::kFill:
          return dk::masked_fill(queue_, logits, mask);
        default:
          const dk::RowMap map{dk::Span{address<const int32_t>(index_buffer), input.rows}};
          return dk::gather_rows(queue_, logits, map,
                                 dk::Matrix{address<T>(out_buffer), input.rows, input.cols});
      }
    });
  }

  [[nodiscard]] std::size_t calls() const { return only_tries_ ? 1 : kCalls; }

  template <class T>
  Gpu::Buffer allocate(std::size_t count) {
    Gpu::Buffer buffer = gpu_.allocate(count * sizeof(T));
    must(static_cast<bool>(buffer), "out of memory");
    return buffer;
  }

  template <class T>
  T* address(const Gpu::Buffer& buffer) {
    return queue_.address<T>(buffer.get());
  }

  /// The median pass, in microseconds per call.
  template <class Call>
  double time(Call call) {
    const Gpu::Buffer faults = gpu_.upload(std::vector<uint32_t>{dk::kNoFault});
    must(queue_.set_error_word(faults.get()));
    std::vector<double> passes(only_tries_ ? 1 : 7);
    for (double& seconds : passes) {
      must(gpu_.run([&](MTL::ComputeCommandEncoder* encoder) {
        queue_.set_encoder(encoder);
        for (std::size_t i = 0; i < calls(); ++i) DECODEKIT_TRY(call(i));
        return dk::Status{};
      }));
      seconds = gpu_.last_seconds();
    }
    must(Gpu::download<uint32_t>(faults)[0] == dk::kNoFault, "a call met a bad index");
    std::ranges::sort(passes);
    return 1e6 * passes[passes.size() / 2] / static_cast<double>(calls());
  }

  bool only_tries_;
  Gpu gpu_;
  dk::metal::Device device_{gpu_.device()};
  dk::metal::Queue queue_{device_};
};

template <class Visit>
void for_each_case(Visit visit) {
  const Cases cases = published_cases();
  for (const LogitsCase& input : cases.logits) visit(result_for(input), input);
  for (const ExpertsCase& input : cases.experts) visit(result_for(input), input);
}

}  // namespace

int main(int count, char** arguments) {
  const std::string option = count > 1 ? arguments[1] : "";
  must(count == 1 || (count == 2 && (option == "--json" || option == "--try")), kUsage);
  Bench bench{option == "--try"};
  if (!bench.status().ok()) {
    std::printf("skipped: %s\n", bench.status().message());
    return 77;
  }

  if (option == "--try") {
    std::set<std::string> tried;
    for_each_case([&](const Result& result, const auto& input) {
      if (tried.insert(result.operation).second) bench.measure(input);
    });
    std::printf("%zu operations ran on %s\n", tried.size(), bench.name().c_str());
    return 0;
  }
  Report report{bench.name(), option == "--json"};
  for_each_case([&](Result result, const auto& input) {
    result.times = {{"decodekit", bench.measure(input)}};
    report.add(std::move(result));
  });
  report.finish();
}
