// How Metal source spells a kernel's type. A compiler's own name for it would not do: on macOS
// int64_t is `long long`, which Metal lacks.
#pragma once

#include <string>

#include "decodekit/schedule/all.hpp"

namespace decodekit::metal {

/// Specialise this for a transform, since Metal cannot call a C++ functor. Its
/// `static std::string text()` returns Metal source that defines `OnGpu`: a struct with the same
/// data members, and a `float operator()(float value, int row, int column) const thread`.
template <class T>
struct Source {
  static_assert(sizeof(T) == 0, "decodekit: on Metal, specialise metal::Source for a transform");
};

}  // namespace decodekit::metal

namespace decodekit::detail::msl {

/// An identifier that depends on nothing but the text: its 64-bit FNV-1a hash.
inline std::string name_for(std::string_view text) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char letter : text) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001B3;
  return "decodekit_" + std::to_string(hash);
}

template <class T>
struct Type {};

/// Spells a kernel, and keeps the definition of the caller's type if there is one in it.
class Speller {
 public:
  template <class T>
  std::string spell() {
    if constexpr (std::is_integral_v<T>) {
      return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T)) + "_t";
    } else {
      return of(Type<T>{});
    }
  }

  [[nodiscard]] const std::string& definition() const { return definition_; }

 private:
  template <class T>
  std::string of(Type<T> /*callers*/) {
    const std::string text = metal::Source<T>::text();
    const std::string name = name_for(text);
    definition_ = "namespace " + name + " {\n" + text +
                  "\nstatic_assert(sizeof(OnGpu) == " + std::to_string(sizeof(T)) +
                  ", \"decodekit: OnGpu differs in size from the host's type\");\n}\n";
    return name + "::OnGpu";
  }

  /// `name<arguments...>`, where an argument is a Type, an enumerator or a number.
  template <class First, class... Rest>
  std::string instance(const char* name, First first, Rest... rest) {
    std::string text = std::string{"decodekit::"} + name + "<" + argument(first);
    ((text += ", " + argument(rest)), ...);
    return text + ">";
  }

  template <class T>
  std::string argument(Type<T> /*type*/) {
    return spell<T>();
  }
  static std::string argument(int64_t number) { return std::to_string(number); }
  static std::string argument(RowLength length) { return enumerator("RowLength", length); }
  static std::string argument(Masking kind) { return enumerator("Masking", kind); }

  template <class Enum>
  static std::string enumerator(const std::string& name, Enum value) {
    return "static_cast<decodekit::detail::" + name + ">(" + argument(static_cast<int>(value)) +
           ")";
  }

#define DECODEKIT_SPELL(name) \
  static std::string of(Type<name>) { return "decodekit::" #name; }

  DECODEKIT_SPELL(format::Int32)
  DECODEKIT_SPELL(detail::NoMask)
  DECODEKIT_SPELL(detail::MaskSource)
  DECODEKIT_SPELL(detail::NoTransform)
  DECODEKIT_SPELL(detail::ClearKernel)
  DECODEKIT_SPELL(detail::KeysKernel)
  DECODEKIT_SPELL(detail::StageKernel)
  DECODEKIT_SPELL(detail::VerifyKernel)
#undef DECODEKIT_SPELL

// For templates whose parameters are all types.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name takes none
#define DECODEKIT_SPELL(name)                 \
  template <class... Types>                   \
  std::string of(Type<name<Types...>>) {      \
    return instance(#name, Type<Types>{}...); \
  }
  // NOLINTEND(bugprone-macro-parentheses)

  DECODEKIT_SPELL(detail::ArgmaxJob)
  DECODEKIT_SPELL(detail::Widening)
  DECODEKIT_SPELL(detail::CombineKernel)
  DECODEKIT_SPELL(detail::CountKernel)
  DECODEKIT_SPELL(detail::FewPairsKernel)
  DECODEKIT_SPELL(detail::PackKernel)
  DECODEKIT_SPELL(detail::PopcountKernel)
  DECODEKIT_SPELL(detail::TranslateKernel)
#undef DECODEKIT_SPELL

  template <int Threads, int Items>
  std::string of(Type<Tile<Threads, Items>> /*type*/) {
    return instance("Tile", Threads, Items);
  }

  template <class Storage, uint32_t Largest>
  std::string of(Type<FloatFormat<Storage, Largest>> /*type*/) {
    return instance("FloatFormat", Type<Storage>{}, Largest);
  }

  template <class Unit, uint32_t Units>
  std::string of(Type<Verbatim<Unit, Units>> /*type*/) {
    return instance("detail::Verbatim", Type<Unit>{}, Units);
  }

  template <class Job, class TileShape, RowLength Length, Masking Kind>
  std::string of(Type<ArgmaxKernel<Job, TileShape, Length, Kind>> /*type*/) {
    return instance("detail::ArgmaxKernel", Type<Job>{}, Type<TileShape>{}, Length, Kind);
  }

  template <class Bits, class TileShape, RowLength Length, Masking Kind>
  std::string of(Type<FillKernel<Bits, TileShape, Length, Kind>> /*type*/) {
    return instance("detail::FillKernel", Type<Bits>{}, Type<TileShape>{}, Length, Kind);
  }

  template <class Copy, class TileShape, RowLength Length>
  std::string of(Type<GatherKernel<Copy, TileShape, Length>> /*type*/) {
    return instance("detail::GatherKernel", Type<Copy>{}, Type<TileShape>{}, Length);
  }

  template <class TileShape, uint32_t Depth, class Count>
  std::string of(Type<StreamPopcountKernel<TileShape, Depth, Count>> /*type*/) {
    return instance("detail::StreamPopcountKernel", Type<TileShape>{}, Depth, Type<Count>{});
  }

  template <class Id, class TileShape, uint32_t Digits>
  std::string of(Type<RouteKernel<Id, TileShape, Digits>> /*type*/) {
    return instance("detail::RouteKernel", Type<Id>{}, Type<TileShape>{}, Digits);
  }

  std::string definition_;
};

}  // namespace decodekit::detail::msl
