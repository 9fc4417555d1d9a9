# The julia blocks of a page share a module, and run in a temporary folder.

pages = [filter(isfile, [joinpath(ROOT, "README.md")]); filter(endswith(".md"), readdir(joinpath(ROOT, "docs"); join = true))]
blocks(page) = String[found[1] for found in eachmatch(r"^```julia\n(.*?)^```"ms, read(page, String))]

@test !isempty(blocks(joinpath(ROOT, "docs", "julia.md")))
@testset "$(basename(page))" for page in filter(page -> !isempty(blocks(page)), pages)
    scope = Module()
    run_block(block) = (redirect_stdout(() -> include_string(scope, block, page), devnull); true)
    mktempdir() do folder
        for block in blocks(page)
            @test cd(() -> run_block(block), folder) skip = !HAS_GPU && contains(block, "DeviceArray")
        end
    end
end
