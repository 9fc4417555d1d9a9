driver(name) = Libc.Libdl.dlsym(Libc.Libdl.dlopen("libcuda.so.1"), name)
counter(name) = ccall(driver(:standin_get), Int64, (Cstring,), name)

function new_stream()
    context, stream = Ref(C_NULL), Ref(C_NULL)
    @test ccall(driver(:cuDevicePrimaryCtxRetain), Cint, (Ptr{Ptr{Cvoid}}, Cint), context, 0) == 0
    @test ccall(driver(:cuCtxPushCurrent_v2), Cint, (Ptr{Cvoid},), context[]) == 0
    @test ccall(driver(:cuStreamCreate), Cint, (Ptr{Ptr{Cvoid}}, Cuint), stream, 1) == 0
    @test ccall(driver(:cuCtxPopCurrent_v2), Cint, (Ptr{Ptr{Cvoid}},), context) == 0
    return stream[]
end

HAS_GPU || @info "Skipped the tests of device arrays: there is no GPU"

HAS_GPU && @testset "a caller's pointer" begin
    host = rand(Int32(0):Int32(2), 6, 5)
    owner = DeviceArray(host)
    wrapped = unsafe_wrap(DeviceArray{Int32}, UInt(pointer(owner)) + 5 * 4, (5, 3); strides = (6, -2), owner)
    @test Array(wrapped) == permutedims(host[6:-2:1, :])
    @test Medvox.components(wrapped) == Medvox.components(Array(wrapped))
    finalize(wrapped)
    @test Array(owner) == host
    @test status(() -> unsafe_wrap(DeviceArray{Int32}, pointer(host), (6, 5))) == :device
    @test status(() -> Medvox.components(owner; device = "cpu")) == :device
    @test Medvox.distance_transform(host; device = :cuda) == Medvox.distance_transform(host)
    @test status(() -> Medvox.components(owner; max_device_bytes = 1)) == :out_of_memory
    @test size(Array(DeviceArray(zeros(0, 2)))) == (0, 2)
    @test status(() -> DeviceArray{Int64}(undef, 2^40, 2^40)) == :overflow
    twin = deepcopy(owner)
    finalize(owner)
    @test Array(twin) == host
    @test status(() -> Array(owner)) == :null_pointer
end

# The stand-in runs a stream's work only once something waits for it, so a missing fence gives wrong values.
HAS_GPU && @testset "streams" begin
    host, first, second = rand(Int32(0):Int32(2), 6, 5), new_stream(), new_stream()
    padded = Medvox.pad(DeviceArray(host; stream = first), 1)
    @test padded.stream == first
    distances = Medvox.distance_transform(padded; stream = second)
    @test Array(distances) == Medvox.distance_transform(Medvox.pad(host, 1))
end

HAS_GPU && Libc.Libdl.dlsym_e(Libc.Libdl.dlopen("libcuda.so.1"), :standin_get) != C_NULL && @testset "the stand-in" begin
    array = DeviceArray(ones(UInt8, 4, 4); stream = new_stream())
    padded = Medvox.pad(array, 1)
    @test counter("pending") > 0
    Medvox.synchronize(padded)
    @test counter("pending") == 0

    Medvox.components(array)
    @test Medvox.device_bytes() > 0
    Medvox.release_memory()
    @test Medvox.device_bytes() == 0

    GC.gc()
    before = counter("live_bytes")
    foreach(_ -> DeviceArray{UInt8}(undef, 2^20), 1:8)
    GC.gc()
    @test counter("live_bytes") <= before + 2^20
    @test status(() -> DeviceArray{UInt8}(undef, 2^50)) == :out_of_memory

    elsewhere = DeviceArray(ones(UInt8, 4, 4); device = 1)
    @test unsafe_wrap(DeviceArray{UInt8}, pointer(elsewhere), (4, 4)).device == 1
    @test Medvox.distance_transform(elsewhere; device = "cuda").device == 1
    @test status(() -> Medvox.compare(array, elsewhere, 1)) == :device
    @test counter("faults") == 0

    # The first GPU is one for which the library has no kernels.
    script = """
        using Medvox
        print(Medvox.devices(), Medvox.DeviceArray{UInt8}(undef, 1).device, Medvox.pad([7], 0; device = "cuda"))
        try Medvox.pad([7], 0; device = "cuda:0") catch failure; print(failure.status) end
    """
    command = `$(Base.julia_cmd()) --project=$(Base.active_project()) -e $script`
    @test readchomp(addenv(command, "STANDIN_COMPUTE_CAPABILITY_0" => "70")) == """["cpu", "cuda:1"]1[7]no_gpu"""
end
