#include "watch/agent/tree/merged_answers.hpp"

#include "watch/schema/wire.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace exeunt::watch::agent {

namespace {

using Column = MergedAnswers::Column;
using Table = MergedAnswers::Table;
using Row = std::vector<std::uint64_t>;

// A column takes some room of its own, which a long answer with few likes would not repay.
constexpr std::size_t longest_merged = 4096; // bytes
constexpr std::size_t fields_before_bytes = 3;

Answer answer_of(const Row &row) {
    wire::Writer writer;
    for (const std::uint64_t number : std::span(row).subspan(fields_before_bytes)) writer(number);
    return {static_cast<int>(row[0]), static_cast<int>(row[1]), writer.take(),
            static_cast<std::uint32_t>(row[2])};
}

// Empty if the answer cannot be merged. Text reads as numbers too, but not all of it comes back.
Row row_of(const Answer &answer) {
    if (answer.bytes.size() > longest_merged) return {};
    Row row{static_cast<std::uint64_t>(answer.rank), static_cast<std::uint64_t>(answer.node),
            answer.capture_ms};
    wire::Reader reader(answer.bytes);
    while (!reader.finished() && row.size() < fields_before_bytes + answer.bytes.size())
        reader(row.emplace_back());
    return answer_of(row).bytes == answer.bytes ? row : Row{};
}

void add_steps(Column &column, std::uint64_t step, std::uint32_t count) {
    if (count == 0) return;
    column.last += step * count;
    if (column.steps.empty() || column.steps.back() != static_cast<std::int64_t>(step)) {
        column.steps.push_back(static_cast<std::int64_t>(step));
        if (--count == 0) return;
    }
    const auto index = static_cast<std::uint32_t>(column.steps.size() - 1);
    if (column.repeats.empty() || column.repeats.back().step != index)
        column.repeats.push_back({index, 0});
    column.repeats.back().times += count;
}

void add_row(Table &table, const Row &row) {
    for (std::size_t field = 0; field < row.size(); field++)
        add_steps(table[field], row[field] - table[field].last, 1);
}

class ColumnReader {
public:
    explicit ColumnReader(const Column &column) : steps_(column.steps), repeats_(column.repeats) {}

    // These two return false at the end.
    bool next_step() {
        if (index_ == steps_.size()) return false;
        step = static_cast<std::uint64_t>(steps_[index_]);
        repeats_left = 0;
        if (!repeats_.empty() && repeats_.front().step == index_) {
            repeats_left = repeats_.front().times;
            repeats_ = repeats_.subspan(1);
        }
        index_++;
        return true;
    }

    bool advance(std::uint64_t &value) {
        if (repeats_left > 0)
            repeats_left--;
        else if (!next_step())
            return false;
        value += step;
        return true;
    }

    std::uint64_t step = 0;
    std::uint32_t repeats_left = 0;

private:
    std::span<const std::int64_t> steps_;
    std::span<const Column::Repeat> repeats_;
    std::size_t index_ = 0;
};

void append(Column &column, const Column &more) {
    std::uint64_t origin = column.last; // the first step is from zero
    for (ColumnReader reader(more); reader.next_step();) {
        add_steps(column, reader.step - std::exchange(origin, 0), 1);
        add_steps(column, reader.step, reader.repeats_left);
    }
}

Table *table_of(std::vector<Table> &tables, std::size_t fields) {
    const auto found = std::ranges::find(tables, fields, &Table::size);
    return found == tables.end() ? nullptr : &*found;
}

} // namespace

void MergedAnswers::add(std::vector<Answer> answers) {
    std::ranges::move(std::exchange(unmerged, {}), std::back_inserter(answers));
    std::ranges::stable_sort(answers, {}, &Answer::rank);
    std::vector<Row> rows;
    std::map<std::size_t, int> with_length;
    for (const Answer &answer : answers) with_length[rows.emplace_back(row_of(answer)).size()]++;
    for (std::size_t index = 0; index < rows.size(); index++) {
        const Row &row = rows[index];
        Table *table = row.empty() ? nullptr : table_of(tables, row.size());
        if (table == nullptr && !row.empty() && with_length[row.size()] > 1)
            table = &tables.emplace_back(row.size());
        if (table != nullptr)
            add_row(*table, row);
        else
            unmerged.push_back(std::move(answers[index]));
    }
}

void MergedAnswers::add(MergedAnswers others) {
    for (Table &more : others.tables) {
        Table *table = table_of(tables, more.size());
        if (table == nullptr) {
            tables.push_back(std::move(more));
            continue;
        }
        for (std::size_t field = 0; field < more.size(); field++)
            append((*table)[field], more[field]);
    }
    std::ranges::move(others.unmerged, std::back_inserter(unmerged));
}

std::vector<Answer> MergedAnswers::expand(std::size_t most_bytes) const {
    std::vector<Answer> answers = unmerged;
    std::size_t bytes = 0;
    for (const Table &table : tables) {
        if (table.size() < fields_before_bytes) continue;
        std::vector<ColumnReader> readers(table.begin(), table.end());
        Row row(table.size());
        const auto read_row = [&] {
            for (std::size_t field = 0; field < row.size(); field++)
                if (!readers[field].advance(row[field])) return false;
            return true;
        };
        while (bytes < most_bytes && read_row())
            bytes += sizeof(Answer) + answers.emplace_back(answer_of(row)).bytes.size();
    }
    return answers;
}

} // namespace exeunt::watch::agent
