//! The shared GPU layer, on whichever driver is on the library path. `make gpu-layer` runs this on the stand-in.

use std::ffi::{CStr, c_char};

use medvox::gpu::runtime::memory;
use medvox::gpu::{Pool, Session, Stream, scan};
use medvox::model::{DType, Place, Status, View, ViewMut};

fn open(pool: &Pool) -> Session<'_> {
    Session::open(pool, 0, Stream::default()).unwrap()
}

fn host_view<'a>(values: &'a mut [u16], first: usize, shape: &[usize], strides: &[isize]) -> View<'a> {
    let data = values.as_mut_ptr().wrapping_add(first).cast();
    // SAFETY: each test's layout stays inside `values`.
    unsafe { View::new("array", data, DType::U16, Place::Host, shape, Some(strides)) }.unwrap()
}

/// Element offsets of a 3D view, in C order.
fn offsets(view: &View) -> Vec<isize> {
    let (shape, strides) = (view.shape(), view.strides());
    let along = |axis: usize| (0..shape[axis] as isize).map(move |i| i * strides[axis]);
    along(0).flat_map(|i| along(1).flat_map(move |j| along(2).map(move |k| i + j + k))).collect()
}

/// The first element and the strides of 2x3x4 views: C, Fortran, reversed, stepped, and cropped with a reversed axis.
const LAYOUTS: [(usize, [isize; 3]); 5] =
    [(0, [12, 4, 1]), (0, [1, 2, 6]), (23, [-12, -4, -1]), (1, [24, 8, 2]), (40, [1, -20, 3])];

#[test]
#[ignore = "needs a CUDA driver"]
fn prefix_sums_match_a_running_total() {
    let pool = Pool::new(None);
    let session = open(&pool);
    for count in [0, 1, 31, 1024, 1025, 70_001] {
        let narrow: Vec<u32> = (0..count).map(|i: u32| i.wrapping_mul(2_654_435_761) >> 8).collect();
        let wide: Vec<u64> = narrow.iter().map(|&value| value.into()).collect();
        let expected: Vec<u64> = wide.iter().scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value))).collect();
        let (a, b) = (session.upload(&narrow).unwrap(), session.upload(&wide).unwrap());
        let totals = (scan::exclusive_sum(&session, &a).unwrap(), scan::exclusive_sum(&session, &b).unwrap());
        let (a, b, total_a, total_b) = session.download((&a, &b, &totals.0, &totals.1)).unwrap();
        assert_eq!(a, expected.iter().map(|&sum| sum as u32).collect::<Vec<_>>());
        assert_eq!(b, expected);
        assert_eq!([total_a[0], total_b[0]], [wide.iter().sum::<u64>(); 2]);
    }
}

#[test]
#[ignore = "needs a CUDA driver"]
fn staged_inputs_hold_the_same_elements() {
    let pool = Pool::new(None);
    for (first, strides) in LAYOUTS.into_iter().chain([(0, [0, 1, 0]), (0, [0, 5, 1])]) {
        let session = open(&pool);
        let mut values: Vec<u16> = (0..64).collect();
        let view = host_view(&mut values, first, &[2, 3, 4], &strides);
        let input = session.input(&view).unwrap();
        let (staged, span) = (input.view(), input.view().span());
        assert!(span.len() <= 2 * 24, "gaps were uploaded");
        let mut copy = vec![0u16; span.len() / 2];
        // SAFETY: `copy` is as long as the span.
        unsafe { memory::copy(copy.as_mut_ptr().cast(), span.start as _, span.len(), Stream::default()) }.unwrap();
        let origin = (staged.data() as usize - span.start) as isize / 2;
        let found: Vec<_> = offsets(&staged).iter().map(|offset| copy[(origin + offset) as usize] as isize).collect();
        assert_eq!(found, offsets(&view).iter().map(|offset| first as isize + offset).collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "needs a CUDA driver"]
fn outputs_come_back_and_leave_gaps_alone() {
    let pool = Pool::new(None);
    for (first, strides) in LAYOUTS {
        let session = open(&pool);
        let (mut values, mut expected, mut written) = ([999u16; 64], [999u16; 64], [0u16; 24]);
        let view = host_view(&mut values, first, &[2, 3, 4], &strides);
        // SAFETY: nothing else reaches `values` until the output is finished.
        let output = session.output(unsafe { ViewMut::new(view, &[]) }.unwrap()).unwrap();
        let (staged, span) = (output.view(), output.view().span());
        let origin = (staged.data() as usize - span.start) as isize / 2;
        for (index, (host, device)) in offsets(&view).into_iter().zip(offsets(&staged)).enumerate() {
            expected[(first as isize + host) as usize] = index as u16;
            written[(origin + device) as usize] = index as u16;
        }
        // SAFETY: `written` holds 48 bytes.
        unsafe { memory::copy(span.start as _, written.as_ptr().cast(), 48, Stream::default()) }.unwrap();
        output.finish().unwrap();
        assert_eq!(values, expected);
    }
}

#[test]
#[ignore = "needs a CUDA driver"]
fn the_pool_is_flat_bounded_and_capped() {
    let call = |pool: &Pool, size: usize| {
        let session = open(pool);
        let kept = session.zeroed::<u8>(size)?;
        drop(session.zeroed::<u8>(size / 2)?);
        session.zeroed::<u8>(size / 16).map(|_| drop(kept))
    };
    let pool = Pool::new(None);
    call(&pool, 1 << 20).unwrap();
    let first = pool.bytes();
    (0..20).for_each(|_| call(&pool, 1 << 20).unwrap());
    assert_eq!(pool.bytes(), first);
    (1..=100).for_each(|step| call(&pool, step * 40_000).unwrap());
    assert!(pool.bytes() <= 2 * 7_000_000 + (8 << 20), "{} bytes are held", pool.bytes());
    pool.release().unwrap();
    assert_eq!(pool.bytes(), 0);

    // The third buffer fits only once the second has been freed.
    let capped = Pool::new(Some(3 << 19));
    call(&capped, 1 << 20).unwrap();
    assert_eq!(call(&capped, 2 << 20).unwrap_err().status, Status::OutOfMemory);
    assert!(capped.bytes() <= 3 << 19);
}

const MIB: usize = 1 << 20;

/// The counters and settings that `docs/standin.md` lists. They are the process's, so tests run one at a time.
struct StandIn(libloading::Library);

impl StandIn {
    fn new() -> Self {
        // SAFETY: loading the driver runs only its own initialisers.
        Self(unsafe { libloading::Library::new("libcuda.so.1") }.unwrap())
    }

    fn get(&self, name: &CStr) -> usize {
        // SAFETY: this is the function's signature.
        let get = unsafe { self.0.get::<extern "C" fn(*const c_char) -> i64>("standin_get") }.unwrap();
        get(name.as_ptr()).try_into().unwrap()
    }

    /// Runs `work` with a setting changed.
    fn with(&self, name: &CStr, value: usize, work: impl FnOnce()) {
        // SAFETY: this is the function's signature.
        let set = unsafe { self.0.get::<extern "C" fn(*const c_char, i64) -> i32>("standin_set") }.unwrap();
        let before = self.get(name);
        set(name.as_ptr(), value as i64);
        work();
        set(name.as_ptr(), before as i64);
    }

    /// How much each counter rises during `work`.
    fn rise<const N: usize>(&self, names: [&CStr; N], work: impl FnOnce()) -> [usize; N] {
        let before = names.map(|name| self.get(name));
        work();
        std::array::from_fn(|index| self.get(names[index]) - before[index])
    }
}

/// A call that holds buffers of so many MiB at once, and leaves work on each enqueued.
fn enqueue_with_scratch(pool: &Pool, sizes: &[usize]) {
    let session = open(pool);
    let buffers: Vec<_> = sizes.iter().map(|size| session.uninit::<u8>(size * MIB).unwrap()).collect();
    buffers.iter().for_each(|buffer| session.fill(buffer.slice(0..1), 1).unwrap());
}

fn wait() {
    memory::synchronize(0, Stream::default()).unwrap();
}

#[test]
#[ignore = "needs the stand-in"]
fn a_large_call_keeps_nothing_and_an_ordinary_one_keeps_all_without_waiting() {
    let (standin, pool, ordinary) = (StandIn::new(), Pool::new(None), [130, 65, 5]);
    enqueue_with_scratch(&pool, &ordinary);
    let kept = pool.bytes();
    assert!(kept >= 200 * MIB);

    assert_eq!(standin.rise([c"synchronisations"], || enqueue_with_scratch(&pool, &[200, 60, 1])), [0]);
    assert_eq!(pool.bytes(), kept);
    wait();
    assert_eq!(standin.get(c"live_bytes"), kept);
    let counters = [c"synchronisations", c"allocations"];
    assert_eq!(standin.rise(counters, || enqueue_with_scratch(&pool, &ordinary)), [0, 0]);

    // Another ordinary call displaces the oldest blocks, although they are still in use.
    assert_eq!(standin.rise(counters, || enqueue_with_scratch(&pool, &[100])), [0, 1]);
    assert!(pool.bytes() <= 256 * MIB);
    assert_eq!(standin.rise(counters, || enqueue_with_scratch(&pool, &[100])), [0, 0]);
    pool.release().unwrap();
    assert_eq!([standin.get(c"live_bytes"), standin.get(c"live_events")], [0, 0]);
    wait();
}

#[test]
#[ignore = "needs the stand-in"]
fn a_large_call_that_has_waited_or_has_no_memory_pool_frees_before_it_returns() {
    let (standin, pool) = (StandIn::new(), Pool::new(None));
    let waits = standin.rise([c"synchronisations"], || {
        let session = open(&pool);
        let buffer = session.uninit::<u8>(257 * MIB).unwrap();
        session.download(buffer.slice(0..1)).unwrap();
    });
    assert_eq!((waits, standin.get(c"live_bytes")), ([1], 0));

    standin.with(c"memory_pools", 0, || standin.with(c"free_waits", 0, || enqueue_with_scratch(&pool, &[257])));
    assert_eq!([pool.bytes(), standin.get(c"live_bytes")], [0, 0]);
    wait();
}

#[test]
#[ignore = "needs the stand-in"]
fn memory_that_is_still_being_freed_makes_room_on_a_full_device() {
    let (standin, pool) = (StandIn::new(), Pool::new(None));
    standin.with(c"memory_bytes", 300 * MIB, || (0..2).for_each(|_| enqueue_with_scratch(&pool, &[257])));
    drop(pool);
    assert_eq!(standin.get(c"live_bytes"), 0);
}

#[test]
#[ignore = "needs the stand-in"]
fn uploads_stay_intact_while_the_host_runs_ahead() {
    // A quarter of a slab for each call, so that the pinned memory runs out after 128.
    const BYTES: usize = MIB / 4;
    let (standin, pool) = (StandIn::new(), Pool::new(None));
    let firsts = memory::allocate(0, 160).unwrap();
    let upload = |call: usize| {
        let session = open(&pool);
        let table = session.upload(&vec![call as u8; BYTES]).unwrap();
        // SAFETY: neither end is in host memory.
        unsafe { memory::copy(firsts.wrapping_add(call), table.ptr().address() as _, 1, Stream::default()) }.unwrap();
    };
    let counters = [c"synchronisations", c"pageable_copies", c"pinned_bytes"];
    assert_eq!(standin.rise(counters, || (0..100).for_each(upload)), [0, 0, 25 * MIB]);
    wait();
    assert_eq!(standin.rise(counters, || (100..160).for_each(upload)), [0, 0, 0]);
    let mut found = [0u8; 160];
    // SAFETY: `found` is as long as the copy.
    unsafe { memory::copy(found.as_mut_ptr(), firsts, found.len(), Stream::default()) }.unwrap();
    assert_eq!(found, std::array::from_fn(|call| call as u8));
    memory::free(firsts).unwrap();

    let session = open(&pool);
    let table = session.uninit::<u8>(MIB).unwrap();
    let write = |_| session.write(&table, &vec![0; MIB]).unwrap();
    assert_eq!(standin.rise(counters, || (0..33).for_each(write)), [1, 1, 7 * MIB], "the 33rd has no slab");
}

#[test]
#[ignore = "needs the stand-in"]
fn several_downloads_cost_one_wait() {
    let (standin, pool) = (StandIn::new(), Pool::new(None));
    let session = open(&pool);
    let [a, b, c, large] =
        [(3, 1), (MIB, 2), (700_001, 3), (MIB + 1, 4)].map(|(len, byte)| session.filled::<u8>(len, byte).unwrap());
    let counters = [c"synchronisations", c"pageable_copies"];
    let small = || assert!(session.download((&a, &b, &c)).unwrap() == (vec![1; 3], vec![2; MIB], vec![3; 700_001]));
    assert_eq!(standin.rise(counters, small), [1, 0]);
    let mixed = || assert!(session.download((&large, &a)).unwrap() == (vec![4; MIB + 1], vec![1; 3]));
    assert_eq!(standin.rise(counters, mixed), [1, 1]);
}
