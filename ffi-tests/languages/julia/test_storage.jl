# What holds a handle comes back whole from `serialize`, as `pmap` needs.

using Serialization: deserialize, serialize

function round_trip(value)
    buffer = IOBuffer()
    serialize(buffer, value)
    return deserialize(seekstart(buffer))
end

let image = rand(Float32, 9, 7), labels = rand(0:2, 9, 7)
    regular = Medvox.Grid(size(image), (4, 3); overlap = 0.5, max_offset = 2, fill = -1)
    chosen = Medvox.select(regular, Medvox.score(regular, image); order = :highest, above = 5, count = 40, fill_up = true)
    grids = Any[regular, chosen, chosen[[40, 2, 2]], Medvox.grid_at(size(image), 3, [(0, 2), (5, 5)]; pad = :edge)]
    append!(grids, Medvox.Grid(size(image), 4; border) for border in keys(Medvox.BORDER))
    for (grid, back) in zip(grids, round_trip(grids))
        @test all(getproperty(grid, name) == getproperty(back, name) for name in propertynames(grid))
        @test Medvox.extract(back, image) == Medvox.extract(grid, image)
    end

    case = Medvox.case_stats(image, labels)
    for value in (case, Medvox.Summary([case]))
        @test Medvox.to_bytes(round_trip(value)) == Medvox.to_bytes(value)
    end
    length(Medvox.devices()) > 1 && @test Array(round_trip(Medvox.DeviceArray(image))) == image

    shares = Float64[]
    Medvox.select(regular; progress = share -> push!(shares, share))
    @test shares[end] == 1
end
