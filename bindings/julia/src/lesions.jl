# Overlaps of labels, and scores for each lesion.

"""
    overlaps(pred, ref; ignore) -> Table

The `count` of voxels for each `pred_label` and `ref_label` that occur together, 0 included, ascending. The maps have
one size, with any number of axes. Voxels where `ref` holds `ignore`, a label or several, are not counted.
"""
function overlaps(pred::Voxels, ref::Voxels; ignore = nothing, call...)
    ensure_size("ref", ref, size(pred))
    options = pack(C.medvox_overlaps_options; ignore = something(ignore, Int64[]))
    axes = length(size(pred))
    return tabulate(C.medvox_overlaps, input("pred", pred, axes), input("ref", ref, axes), options; call...)
end

"""
    compare_lesions(pred, ref, spacing; keywords...) -> (; lesions, scores)

Scores a prediction lesion by lesion. `lesions` has a row for each lesion of the reference and each false positive, and
`scores` one for each label or region. It takes the keywords of [`compare`](@ref), and these:

- `instances = false`: each id is a lesion already. Otherwise the lesions are the components of each label or region.
- `connectivity`: a voxel's number of neighbours, as in [`components`](@ref).
- `matching = :greedy`: one to one by falling score. `:bipartite` has the largest sum of scores. With `:zones`, a lesion
  takes every predicted object that enters its zone, as in BraTS 2023.
- `score = :iou`: or `:dice`. The first two matchings pair objects that reach `threshold`, by default 0.5.
- `dilation = 0`: for `:zones`, how often the reference grows by its 18 neighbours. Each component of that is a zone.
- `min_volume = 0`: lesions of the reference of at most this many mm³ count for nothing. Nor do their predictions.
"""
function compare_lesions(
    pred::Voxels, ref::Voxels, spacing;
    instances::Bool = false, connectivity = nothing, matching = :greedy, score = :iou, threshold = nothing,
    dilation = 0, min_volume = 0, keywords...,
)
    connectivity = neighbours(connectivity)
    rules = pack(C.medvox_lesion_options; instances, connectivity, matching, score, threshold, dilation, min_volume)
    function both_tables(pred, ref, axes, steps, scoring; call...)
        arguments, scores = (pred, ref, axes, steps, rules, scoring), Ref{Table}()
        lesions = read_table() do place
            scores[] = tabulate(C.medvox_compare_lesions, arguments..., place; call...)
        end
        return (; lesions, scores = scores[])
    end
    return score_pair(both_tables, pred, ref, spacing; keywords...)
end
