#pragma once

#include "cc/port_protocol.hpp"

namespace ibccsweep::dcqcn {

/// Reads the CC sections of the `ibdiagnet2.db_csv` that `ibdiagnet --congestion_control` writes,
/// as PortProtocol::read_dump does. A port that lacks a row in one of its sections is left out.
/// Throws InputError, with the line.
std::map<Guid, PortProtocol::Dumped> read_db_csv(const Source& source,
                                                 const PortProtocol::IsLinked& is_linked);

}  // namespace ibccsweep::dcqcn
