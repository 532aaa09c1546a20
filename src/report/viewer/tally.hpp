// Counts the findings of many reports, and keeps none of the reports.
#pragma once

#include "report/report.hpp"

#include <map>

namespace exeunt::report {

struct Finding {
    std::string program;
    std::string topic;
    std::string place; // "solver.c:41", or empty if the report names none

    auto operator<=>(const Finding &) const = default;
};

// The place is that of the first group of ranks that has one, and those that cause it come first.
Finding finding_of(const Report &report);

class Tally {
public:
    struct Row {
        Finding finding;
        std::uint64_t jobs = 0;
        std::uint64_t ranks = 0; // of all those jobs together
        int most_ranks = 0;      // of one of them
        std::uint64_t reports = 0;
    };

    void add(const Report &report);

    // Those with the most jobs come first.
    [[nodiscard]] std::vector<Row> rows() const;

private:
    struct Counts {
        std::uint64_t reports = 0;
        std::map<std::uint64_t, int> ranks_by_job; // a job may save a finding many times
    };

    std::map<Finding, Counts> counts_;
};

} // namespace exeunt::report
