// Results as named columns.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_TABLE_HPP
#define MEDVOX_TABLE_HPP

#include <algorithm>
#include <iterator>
#include <memory>
#include <ostream>
#include <sstream>
#include <variant>

#include "context.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

// What a column is for. medvox.h defines each.
enum class Role : std::int32_t {
  none = MEDVOX_ROLE_NONE,
  key = MEDVOX_ROLE_KEY,
  index = MEDVOX_ROLE_INDEX,
  score = MEDVOX_ROLE_SCORE,
  setting = MEDVOX_ROLE_SETTING,
};

namespace detail {

// Calls a C function whose last parameters are new text and the error.
template <class Function, class... Arguments>
std::string spelled(Function function, Arguments... arguments) {
  char* text = nullptr;
  checked(function, arguments..., &text);
  return std::unique_ptr<char, decltype(&medvox_text_free)>(text, medvox_text_free).get();
}

}  // namespace detail

// The values of one column, without a copy. It keeps its table alive.
template <class T>
class Column {
 public:
  const T* data() const noexcept { return values_.get(); }
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  const T* begin() const noexcept { return data(); }
  const T* end() const noexcept { return data() + size_; }
  const T& operator[](std::size_t row) const noexcept { return data()[row]; }

 private:
  friend class Table;
  Column(std::shared_ptr<const T> values, std::size_t size) : values_(std::move(values)), size_(size) {}

  std::shared_ptr<const T> values_;
  std::size_t size_;
};

// A copy of a column, for making a table or for walking one whose columns are not known.
struct ColumnData {
  std::string name;
  std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>> values;
};

// Named columns of equal length. It never changes. Read it by column, or loop over its rows.
class Table {
 public:
  class Row;
  class Iterator;

  // Takes over a table from a C function.
  explicit Table(medvox_table* owned) : handle_(owned, medvox_table_free) {}

  // Its columns have no roles.
  static Table from_columns(const std::vector<ColumnData>& columns) { return build(columns, {}); }

  // The number of rows.
  std::size_t size() const noexcept { return medvox_table_row_count(get()); }
  bool empty() const noexcept { return size() == 0; }
  Iterator begin() const noexcept;
  Iterator end() const noexcept;
  Row operator[](std::size_t row) const;

  // Each throws if the table has no such column, or has it in another type.
  Column<std::int64_t> int64(const std::string& name) const { return find(medvox_table_int64, name); }
  Column<double> float64(const std::string& name) const { return find(medvox_table_float64, name); }
  Column<const char*> text(const std::string& name) const { return find(medvox_table_text, name); }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (std::size_t i = 0; i < medvox_table_column_count(get()); ++i) all.emplace_back(describe(i).name);
    return all;
  }

  ColumnData column(const std::string& name) const {
    for (std::size_t i = 0; i < medvox_table_column_count(get()); ++i) {
      const medvox_column raw = describe(i);
      if (name != raw.name) continue;
      if (raw.kind == MEDVOX_COLUMN_INT64) return {name, copy<std::int64_t>(int64(name))};
      if (raw.kind == MEDVOX_COLUMN_FLOAT64) return {name, copy<double>(float64(name))};
    }
    return {name, copy<std::string>(text(name))};
  }

  // A new table of these columns, in this order.
  Table select(const std::vector<std::string>& chosen) const {
    std::vector<ColumnData> columns;
    std::vector<std::int32_t> roles;
    for (const std::string& name : chosen) {
      columns.push_back(column(name));
      roles.push_back(static_cast<std::int32_t>(role(name)));
    }
    return build(columns, roles);
  }

  // Throws if the table has no such column.
  Role role(const std::string& name) const {
    std::vector<std::int32_t> roles(medvox_table_column_count(get()));
    detail::checked(medvox_table_roles, get(), roles.data(), roles.size());
    for (std::size_t i = 0; i < roles.size(); ++i) {
      if (name == describe(i).name) return static_cast<Role>(roles[i]);
    }
    throw Error(Status::argument, "the table has no column \"" + name + '"');
  }

  // Numbers keep every digit. Text that a spreadsheet would run as a formula gets an apostrophe in front.
  std::string to_csv() const { return detail::spelled(medvox_table_to_csv, get(), nullptr); }

  const medvox_table* get() const noexcept { return handle_.get(); }

 private:
  // `roles` is empty, or has one for each column.
  static Table build(const std::vector<ColumnData>& columns, const std::vector<std::int32_t>& roles) {
    const auto length = [](const ColumnData& data) {
      return std::visit([](auto& v) { return v.size(); }, data.values);
    };
    const std::size_t rows = columns.empty() ? 0 : length(columns.front());
    std::vector<std::vector<const char*>> texts(columns.size());
    std::vector<medvox_column> raw(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      detail::require_length(columns[i].name, length(columns[i]), rows);
      raw[i].name = columns[i].name.c_str();
      if (const auto* integers = std::get_if<0>(&columns[i].values)) {
        raw[i].kind = MEDVOX_COLUMN_INT64;
        raw[i].values = integers->data();
      } else if (const auto* reals = std::get_if<1>(&columns[i].values)) {
        raw[i].kind = MEDVOX_COLUMN_FLOAT64;
        raw[i].values = reals->data();
      } else {
        for (const std::string& word : std::get<2>(columns[i].values)) texts[i].push_back(word.c_str());
        raw[i].kind = MEDVOX_COLUMN_TEXT;
        raw[i].values = texts[i].data();
      }
    }
    medvox_table* made = nullptr;
    if (roles.empty()) {
      detail::checked(medvox_table_new, raw.data(), raw.size(), rows, &made);
    } else {
      detail::checked(medvox_table_new_with_roles, raw.data(), roles.data(), raw.size(), rows, &made);
    }
    return Table(made);
  }

  template <class T>
  Column<T> find(medvox_status (*lookup)(const medvox_table*, const char*, const T**, medvox_error*),
                 const std::string& name) const {
    const T* values = nullptr;
    detail::checked(lookup, get(), name.c_str(), &values);
    return {std::shared_ptr<const T>(handle_, values), size()};
  }

  template <class To, class From>
  static std::vector<To> copy(const Column<From>& values) {
    return std::vector<To>(values.begin(), values.end());
  }

  medvox_column describe(std::size_t index) const {
    medvox_column raw{};
    detail::checked(medvox_table_column, get(), index, &raw);
    return raw;
  }

  std::shared_ptr<medvox_table> handle_;
};

// Each read looks its column up: take the column once for a long table.
class Table::Row {
 public:
  std::size_t index() const noexcept { return index_; }
  std::int64_t int64(const std::string& name) const { return table_.int64(name)[index_]; }
  double float64(const std::string& name) const { return table_.float64(name)[index_]; }
  std::string text(const std::string& name) const { return table_.text(name)[index_]; }

 private:
  friend class Table;
  friend class Iterator;
  Row(const Table& table, std::size_t row) : table_(table), index_(row) {}

  Table table_;
  std::size_t index_;
};

class Table::Iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = Row;
  using difference_type = std::ptrdiff_t;
  using pointer = const Row*;
  using reference = Row;

  Iterator() : row_(Table(nullptr), 0) {}
  Row operator*() const noexcept { return row_; }
  const Row* operator->() const noexcept { return &row_; }
  bool operator==(const Iterator& other) const noexcept { return row_.index() == other.row_.index(); }
  bool operator!=(const Iterator& other) const noexcept { return !(*this == other); }
  Iterator& operator++() noexcept {
    ++row_.index_;
    return *this;
  }
  Iterator operator++(int) noexcept {
    Iterator before = *this;
    ++*this;
    return before;
  }

 private:
  friend class Table;
  explicit Iterator(Row row) : row_(std::move(row)) {}

  Row row_;
};

inline Table::Iterator Table::begin() const noexcept { return Iterator(Row(*this, 0)); }
inline Table::Iterator Table::end() const noexcept { return Iterator(Row(*this, size())); }

inline Table::Row Table::operator[](std::size_t row) const {
  if (row < size()) return Row(*this, row);
  throw Error(Status::argument, "row is " + std::to_string(row) + ", but the table has " + std::to_string(size()));
}

// Prints aligned columns under their names. Numbers follow the stream's precision and flags.
inline std::ostream& operator<<(std::ostream& out, const Table& table) {
  std::ostringstream cell;
  cell.flags(out.flags());
  cell.precision(out.precision());
  std::vector<ColumnData> columns;
  for (const std::string& name : table.names()) {
    std::vector<std::string> cells;
    const auto write = [&](const auto& values) {
      for (const auto& value : values) {
        cell.str("");
        cell << value;
        cells.push_back(cell.str());
      }
    };
    std::visit(write, table.column(name).values);
    columns.push_back({name, std::move(cells)});
  }
  if (columns.empty()) return out << '\n';
  // The stream has spelled every cell, and all of them go to the right, as numbers do.
  const std::vector<std::int32_t> numerals(columns.size(), 1);
  const Table cells = Table::from_columns(columns);
  return out << detail::spelled(medvox_table_to_text, cells.get(), numerals.data(), std::size_t{0}, std::size_t{0});
}

namespace detail {

// Calls a C function whose last parameters are a new table, the call and the error.
template <class Function, class... Arguments>
Table tabulate(const Call& call, Function function, Arguments... arguments) {
  Made<medvox_table, medvox_table_free> made;
  run(call, function, arguments..., &made.raw);
  return Table(made.take());
}

}  // namespace detail

}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
