#include "emulator/console.hpp"

#include "support/choices.hpp"
#include "support/number.hpp"
#include "topology/dump.hpp"

namespace ibccsweep {
namespace {

enum class Verb : std::uint8_t {
  unlink,
  relink,
  counter,
  refuse,
  mute,
  answer,
  reset,
  capacity,
  events
};

constexpr Choices<Verb, 9> kVerbs{
    {"unlink", "relink", "counter", "refuse", "mute", "answer", "reset", "capacity", "events"}};

using Words = std::span<const std::string_view>;

unsigned number_at(Words arguments, std::size_t index, std::string_view what, unsigned max) {
  if (index >= arguments.size()) throw InputError("{} is missing", what);
  return static_cast<unsigned>(parse_integer(what, arguments[index], 0, max));
}

std::string tell_simulator(Verb verb, const Node& node, Words arguments) {
  const auto place = [&](unsigned port) { return fmt::format("\"{}\"[{}]", dump_id(node), port); };

  if (verb == Verb::counter) {
    if (arguments.size() != 2) throw InputError("expected a port, and then Attribute.Field=value");
    return fmt::format("PerformanceSet {} {}\n",
                       place(number_at(arguments, 0, "the port", Node::kMaxPorts)), arguments[1]);
  }
  const char* word = verb == Verb::unlink ? "Unlink" : "ReLink";
  if (arguments.empty()) return fmt::format("{} \"{}\"\n", word, dump_id(node));
  return fmt::format("{} {}\n", word, place(number_at(arguments, 0, "the port", Node::kMaxPorts)));
}

void tell_agent(Verb verb, CcAgent& agent, Words arguments) {
  if (verb == Verb::refuse) agent.set_mood(CcAgent::Mood::refusing);
  if (verb == Verb::mute) agent.set_mood(CcAgent::Mood::silent);
  if (verb == Verb::answer) agent.set_mood(CcAgent::Mood::answering);
  if (verb == Verb::reset) agent.reset();
  if (verb == Verb::capacity) {
    agent.set_capacity(number_at(arguments, 0, "the number of blocks", 0xff));
  }
  if (verb == Verb::events) {
    agent.log_events(number_at(arguments, 0, "the number of events", 0xffff));
  }
}

}  // namespace

std::string run_console_line(std::string_view line, const Topology& topology, CcAgents& agents) {
  const auto parts = words(line);
  if (parts.empty()) return {};
  const Verb verb = kVerbs.parse("the command", parts[0]);
  if (parts.size() < 2) throw InputError("{} needs a node", parts[0]);

  std::string for_simulator;
  for (const std::size_t index : topology.find(parts[1])) {
    const Node& node = topology.nodes[index];
    const Words arguments = std::span(parts).subspan(2);
    if (verb < Verb::refuse) {
      for_simulator += tell_simulator(verb, node, arguments);
      continue;
    }
    for (const Port& port : node.ports) {
      if (const auto agent = agents.find(port.guid); agent != agents.end()) {
        tell_agent(verb, agent->second, arguments);
      }
    }
  }
  return for_simulator;
}

}  // namespace ibccsweep
