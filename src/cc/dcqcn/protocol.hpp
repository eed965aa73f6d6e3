#pragma once

#include "cc/port_protocol.hpp"

namespace ibccsweep::dcqcn {

const PortProtocol& protocol();

}  // namespace ibccsweep::dcqcn
