# Brute force, in Julia's own indices.

average(values) = sum(values) / length(values)

function percentile(values, q)
    sorted, rank = sort(values), q / 100 * (length(values) - 1) + 1
    low, high = sorted[floor(Int, rank)], sorted[ceil(Int, rank)]
    return low + (high - low) * (rank - floor(rank))
end

faces(voxel) =
    [voxel + CartesianIndex(ntuple(i -> i == axis ? step : 0, length(voxel))) for axis in 1:length(voxel) for step in (-1, 1)]
edges(mask) = filter(voxel -> !all(next -> get(mask, Tuple(next), false), faces(voxel)), findall(mask))
euclidean(a, b, spacing) = sqrt(sum(abs2, Tuple(a - b) .* spacing))
nearest(points, targets, spacing) = Float64[minimum(t -> euclidean(p, t, spacing), targets) for p in points]

function flood(labels, start)
    found = [start]
    for voxel in found, next in faces(voxel)
        get(labels, Tuple(next), -1) == labels[start] && !(next in found) && push!(found, next)
    end
    return found
end

patch_at(image, location, patch, fill) =
    [get(image, Tuple(location) .+ Tuple(voxel) .- 1, fill) for voxel in CartesianIndices(patch)]
