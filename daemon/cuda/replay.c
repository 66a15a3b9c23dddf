#include "daemon/cuda/replay.h"

/* Recording costs about as much as a few solves save. */
enum { PLAIN_USES = 2 };

static void forget(struct replay *entry)
{
    if (entry->graph)
        cudaGraphExecDestroy(entry->graph);
    *entry = (struct replay){0};
}

static struct replay *find(replays *r, uint64_t key)
{
    struct replay *entry = r->known;
    for (struct replay *each = r->known; each < r->known + REPLAY_SEQUENCES && entry->key != key;
         each++)
        if (each->key == key || each->last_use < entry->last_use)
            entry = each;
    if (entry->key != key)
        forget(entry);
    entry->key = key;
    entry->last_use = ++r->clock;
    return entry;
}

static int record(struct replay *entry, cudaStream_t stream, int (*queue)(void *, fault *),
                  void *context, fault *f)
{
    TRY(cuda_check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "recording",
                   f));
    const int code = queue(context, f);
    cudaGraph_t graph = NULL;
    cudaError_t error = cudaStreamEndCapture(stream, &graph);
    if (code == 0 && error == cudaSuccess)
        error = cudaGraphInstantiateWithFlags(&entry->graph, graph, 0);
    if (graph)
        cudaGraphDestroy(graph);
    if (code == 0)
        return cuda_check(error, "recording", f);
    cudaGetLastError();
    return code;
}

int replay_run(replays *r, uint64_t key, cudaStream_t stream, int (*queue)(void *context, fault *f),
               void *context, fault *f)
{
    struct replay *entry = find(r, key);
    if (!entry->graph && entry->uses++ < PLAIN_USES)
        return queue(context, f);
    if (!entry->graph)
        TRY(record(entry, stream, queue, context, f));
    return cuda_check(cudaGraphLaunch(entry->graph, stream), "solving", f);
}

void replay_free(replays *r)
{
    for (int i = 0; i < REPLAY_SEQUENCES; i++)
        forget(&r->known[i]);
}
