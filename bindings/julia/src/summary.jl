"""
    Summary(cases = ())

The statistics of many results of [`case_stats`](@ref), joined by label. `push!` adds a case, `merge!` and `merge` add
other summaries, and the order does not matter. All cases need the same percentiles, number of spatial axes and bins.

Its properties are the tables `counts`, `geometry`, `crop`, `foreground`, `pooled`, `labels`, `label_geometry` and
`histogram`, each computed when it is read. 0 in `channel` means all channels, and in `axis` that the field has none.
"""
struct Summary
    handle::Handle{C.medvox_summary}

    Summary(handle::Handle) = new(handle)
end

new_summary(make) = Summary(owned(make, C.medvox_summary, C.medvox_summary_free))

Summary(cases = ()) = foldl(push!, cases; init = new_summary(place -> checked(C.medvox_summary_new, place)))

function Base.push!(summary::Summary, case::CaseStats)
    checked(C.medvox_summary_add, summary.handle, case.handle)
    return summary
end

function Base.merge!(summary::Summary, others::Summary...)
    foreach(other -> checked(C.medvox_summary_merge, summary.handle, other.handle), others)
    return summary
end

Base.merge(summary::Summary, others::Summary...) = merge!(Summary(), summary, others...)
Base.copy(summary::Summary) = merge(summary)
Base.deepcopy_internal(summary::Summary, seen::IdDict) = get!(() -> copy(summary), seen, summary)
Base.length(summary::Summary) = summary.counts.cases[1]
Base.show(io::IO, summary::Summary) = print(io, "Medvox.Summary of ", counted(length(summary), "case"))
# Watched, so that Ctrl-C can stop it.
Base.getproperty(summary::Summary, name::Symbol) =
    named_table((arguments...) -> watched(C.medvox_summary_table_with, arguments, nothing, identity), summary, name)
Base.propertynames(::Summary, ::Bool = false) =
    (:counts, :geometry, :crop, :foreground, :pooled, :labels, :label_geometry, :histogram)

function stored(f, handle)
    size = Ref{Csize_t}(0)
    checked(f, handle, nothing, 0, size)
    bytes = Vector{UInt8}(undef, size[])
    checked(f, handle, bytes, length(bytes), size)
    return bytes
end

"""
    to_bytes(case_or_summary) -> Vector{UInt8}

A stored form that every later medvox reads, in any language. See [`from_bytes`](@ref).
"""
to_bytes(case::CaseStats) = stored(C.medvox_case_to_bytes, case.handle)
# Of a copy, which no other thread can make longer between the two calls.
to_bytes(summary::Summary) = stored(C.medvox_summary_to_bytes, copy(summary).handle)

"""
    from_bytes(CaseStats, bytes)
    from_bytes(Summary, bytes)

Restores what [`to_bytes`](@ref) gave. Damaged bytes throw an `Error` with the status `:format`.
"""
from_bytes(::Type{CaseStats}, bytes::AbstractVector{UInt8}) = new_case(restorer(C.medvox_case_from_bytes, bytes))
from_bytes(::Type{Summary}, bytes::AbstractVector{UInt8}) = new_summary(restorer(C.medvox_summary_from_bytes, bytes))

restorer(f, bytes) = place -> checked(f, convert(Vector{UInt8}, bytes), length(bytes), place)
