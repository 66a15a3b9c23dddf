#include "tests/emulator/threads.h"

#include <csetjmp>
#include <cstdio>
#include <mutex>
#include <random>
#include <sys/mman.h>
#include <ucontext.h>
#include <vector>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace
{

constexpr size_t STACK_BYTES = 64 << 10, MAX_THREADS = 132 << 10;
constexpr int WARP = 32;

struct Barrier {
    int arrived = 0, votes = 0, result = 0;
    unsigned phase = 0;

    void release_at(int threads)
    {
        if (arrived > 0 && arrived >= threads) {
            result = votes;
            arrived = votes = 0;
            phase++;
        }
    }
};

struct Warp {
    Barrier barrier;
    uint64_t values[2][WARP];
};

struct Block {
    uint3 index;
    int alive;
    std::vector<longlong2> shared;
    Barrier barriers[16];
};

// swapcontext makes a system call, so it only starts a thread, and jumps do the rest.
struct Thread {
    jmp_buf place;
    const Barrier *awaited;
    unsigned phase;
    bool ended;
};

std::vector<Thread> threads;
std::vector<Warp> warps;
std::vector<Block> blocks;
Barrier cluster;
const std::function<void()> *body;
jmp_buf scheduler;
size_t current, created;
bool progressed;

Block &own_block()
{
    return blocks[current / blockDim.x];
}

void yield()
{
    if (!_setjmp(threads[current].place))
        _longjmp(scheduler, 1);
}

int meet(Barrier &barrier, int count, int vote)
{
    threads[current].awaited = &barrier;
    threads[current].phase = barrier.phase;
    barrier.arrived++;
    barrier.votes += vote;
    barrier.release_at(count);
    progressed = true;
    yield();
    return barrier.result;
}

// Threads are kept for later launches.
void live()
{
    for (;;) {
        yield();
        (*body)();
        threads[current].ended = progressed = true;
        own_block().barriers[0].release_at(--own_block().alive);
    }
}

void create_threads(size_t count)
{
    static char *const stacks =
        static_cast<char *>(mmap(nullptr, MAX_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    threads.resize(MAX_THREADS);
    while (created < count) {
        ucontext_t context;
        getcontext(&context);
        context.uc_stack = {stacks + created * STACK_BYTES, 0, STACK_BYTES - created % 64 * 64};
        makecontext(&context, live, 0);
        current = created++;
        if (!_setjmp(scheduler))
            setcontext(&context);
    }
}

void resume(size_t thread)
{
    current = thread;
    threads[thread].awaited = nullptr;
    threadIdx = {unsigned(thread % blockDim.x), 0, 0};
    blockIdx = own_block().index;
    if (!_setjmp(scheduler))
        _longjmp(threads[current].place, 1);
}

// Returns whether it got anywhere.
bool run_warp(size_t warp)
{
    for (bool ever = false;; ever = true) {
        progressed = false;
        for (size_t i = warp * WARP; i < (warp + 1) * WARP; i++) {
            const Thread &t = threads[i];
            if (!t.ended && (!t.awaited || t.awaited->phase != t.phase))
                resume(i);
        }
        if (!progressed)
            return ever;
    }
}

void run_resident_blocks()
{
    static std::minstd_rand random;
    const size_t count = blocks.size() * blockDim.x;
    create_threads(count);
    for (size_t i = 0; i < count; i++)
        threads[i].ended = false, threads[i].awaited = nullptr;
    warps.assign(count / WARP, {});
    std::vector<size_t> order(warps.size());
    for (size_t i = 0; i < order.size(); i++)
        order[i] = i;
    std::shuffle(order.begin(), order.end(), random);
    while (std::any_of(blocks.begin(), blocks.end(), [](const Block &b) { return b.alive; })) {
        bool moved = false;
        for (const size_t warp : order)
            moved |= run_warp(warp);
        if (!moved) {
            fputs("emulator: the kernel has deadlocked\n", stderr);
            abort();
        }
    }
}

} // namespace

void emulator::run(const Launch &how, const std::function<void()> &kernel)
{
    static std::mutex one_at_a_time;
    const std::lock_guard<std::mutex> lock(one_at_a_time);
    body = &kernel;
    blockDim = dim3(how.threads);
    gridDim = how.grid;
    const unsigned together = how.residence == Launch::APART ? 1 : how.grid.x;
    for (unsigned i = 0; i < how.grid.x * how.grid.y * how.grid.z; i++) {
        const uint3 index = {i % gridDim.x, i / gridDim.x % gridDim.y, i / gridDim.x / gridDim.y};
        blocks.push_back({index, how.threads, {(how.shared_bytes + 15) / 16, {-1, -1}}, {}});
        if (blocks.size() == together) {
            run_resident_blocks();
            blocks.clear();
        }
    }
}

char *emulator::shared_memory(int block)
{
    return reinterpret_cast<char *>((block < 0 ? own_block() : blocks.at(block)).shared.data());
}

int emulator::block_barrier(int number, int count, int vote)
{
    return meet(own_block().barriers[number], count ? count : own_block().alive, vote);
}

void emulator::cluster_barrier()
{
    meet(cluster, int(blocks.size() * blockDim.x), 0);
}

const uint64_t *emulator::exchange(uint64_t value)
{
    Warp &warp = warps[current / WARP];
    uint64_t *values = warp.values[warp.barrier.phase % 2];
    values[current % WARP] = value;
    meet(warp.barrier, WARP, 0);
    return values;
}

void emulator::spin()
{
    yield();
}

void emulator::note_progress()
{
    progressed = true;
}
