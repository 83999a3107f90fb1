// Pairs the columns of a table with what a run has, and reads them in SI units.
#pragma once

#include "studies/compare/channels.hpp"

namespace springtide {

// What the user said about the table. A column goes by its name, or by its number from 1.
struct Pairing {
    std::optional<std::string> by;     // the column of times or coordinates; found if absent
    std::optional<char> axis;          // of a profile; absent for a table against time
    std::vector<std::string> columns;  // each is COLUMN=CHANNEL
    std::vector<std::string> scales;   // each is COLUMN=FACTOR, in place of the column's unit
    std::vector<bool> chosen;          // of each channel, whether to compare it
};

struct MeasuredColumn {
    std::string heading;
    std::size_t channel;
    std::vector<double> values;  // NaN where a cell is missing
};

struct Measurements {
    std::string by;              // the heading of the places
    std::vector<double> places;  // s, or m along a profile
    std::vector<MeasuredColumn> columns;
    std::vector<std::string> unmatched;  // headings
    std::vector<std::string> warnings;
};

// Throws InputError if the table cannot be read, or no column matches a chosen channel.
Measurements read_measurements(const std::string& file, const std::vector<Channel>& channels,
                               const Pairing& pairing);

}  // namespace springtide
