# A table as text. The library lays it out.

# What `f(table, arguments..., text, error)` writes.
function spelled(f, table::Table, arguments...)
    copy, text = write_table(table), Ref(Ptr{UInt8}(0))
    try
        checked(f, copy, arguments..., text)
        return unsafe_string(text[])
    finally
        C.medvox_text_free(text[])
        finalize(copy)
    end
end

"""
    Medvox.to_csv(table)

The table as a string of CSV. Numbers keep every digit, and may be `inf`, `-inf` or `nan`. Text that a spreadsheet would
run as a formula gets an apostrophe in front.
"""
to_csv(table::Table) = spelled(C.medvox_table_to_csv, table, C_NULL)

counted(count, noun, plural = noun * "s") = "$count $(count == 1 ? noun : plural)"

Base.show(io::IO, table::Table) =
    print(io, "Medvox.Table of ", counted(length(table), "row"), " and ", counted(length(keys(table)), "column"))

# Floats are spelled as Julia spells them. So is text that C cannot hold.
cell(value::Float64) = repr(value; context = :compact => true)
cell(value::String) = isvalid(value) && !('\0' in value) ? value : repr(value)
cell(value) = string(value)

function Base.show(io::IO, ::MIME"text/plain", table::Table)
    show(io, table)
    isempty(keys(table)) && return
    height, width = get(io, :limit, false) ? displaysize(io) : (typemax(Int), 0)
    count, half = length(table), max((height - 8) ÷ 2, 1)
    # Only the ends of a long table are copied, and one more row, which the library replaces by dots.
    rows, end_rows = count - 1 <= 2half ? ([1:count;], 0) : ([1:half+1; count-half+1:count], half)
    cells = Table((name => String[cell(value) for value in table[name][rows]] for name in keys(table))...)
    numerals = Int32[eltype(column) != String for column in values(table)]
    return print(io, "\n", chomp(spelled(C.medvox_table_to_text, cells, numerals, end_rows, width)))
end
