#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep::policy {

/// A policy file of the admin's own, for NVIDIA's OpenSM. Its parameters are the `var_`
/// placeholders of their template, and only their `verify` command can tell what the fabric holds.
const Mechanism& mechanism();

}  // namespace ibccsweep::policy
