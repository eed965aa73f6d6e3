#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

// Property tests. Their seed is fixed, so a failure can be repeated.
namespace ibccsweep {

/// From `least` up to and including `most`.
inline unsigned pick(unsigned least, unsigned most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Up to and including `most`, with the ends more often than chance would have them.
inline unsigned pick(unsigned most) { return pick(0, 4) == 0 ? pick(0, 1) * most : pick(0, most); }

/// Fails the test if `property`, which draws its input by `pick`, fails an RC_ASSERT in any case.
template <typename Property>
void for_all(int cases, Property property) {
  const rc::detail::TestParams parameters{
      .seed = 20240229, .maxSuccess = cases, .disableShrinking = true};
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  if (result.template is<rc::detail::SuccessResult>()) return;
  rc::detail::FailureResult failure;
  ADD_FAILURE() << (result.match(failure) ? failure.description : "too many cases were discarded");
}

}  // namespace ibccsweep
