#pragma once

#include "results/analysis/recommendation.hpp"

// The tables of `tune`'s answer, for the terminal and the page. The first row of each is its
// heading.
namespace ibccsweep {

using TextRows = std::vector<Strings>;

TextRows table_of_options(const Recommendation& answer);
/// It has the headline scenarios, at most `most` of them.
TextRows table_of_scenarios(const Recommendation& answer, std::size_t most);
/// A value that lies outside all real policies has a star.
TextRows table_of_changes(const Recommendation& answer);
/// It says what the star means, and is empty if no value has one.
std::string note_on_stars(const Recommendation& answer);

}  // namespace ibccsweep
