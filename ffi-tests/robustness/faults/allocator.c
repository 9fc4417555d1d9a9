// Preloaded over glibc's allocator, for tests: counts the bytes that libmedvox holds, and fails a chosen large
// allocation of its own. The rest of the process allocates as usual.
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);

// Fixed-size buffers stay below this. Anything larger grows with the input, and must be allowed to fail.
enum { LARGE = 48 << 10, BUCKETS = 1 << 16 };

typedef struct Block {
  struct Block* next;
  void* address;
  size_t size;
} Block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Block* blocks[BUCKETS];
static uintptr_t code_start, code_end;

// Read and written by the tests. The large allocation that takes `countdown` from 1 to 0 fails.
int64_t held_bytes, countdown;

static int find_code(struct dl_phdr_info* library, size_t size, void* data) {
  (void)size, (void)data;
  for (int i = 0; i < library->dlpi_phnum && strstr(library->dlpi_name, "libmedvox.so"); i++) {
    if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_X) {
      code_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
      code_end = code_start + library->dlpi_phdr[i].p_memsz;
    }
  }
  return 0;
}

// Call once libmedvox is loaded.
void watch_medvox(void) { dl_iterate_phdr(find_code, NULL); }

#define FROM_MEDVOX ((uintptr_t)__builtin_return_address(0) - code_start < code_end - code_start)

static int fails(int ours, size_t size) {
  return ours && size >= LARGE && __atomic_sub_fetch(&countdown, 1, __ATOMIC_RELAXED) == 0;
}

static Block** bucket(void* address) { return &blocks[((uintptr_t)address >> 4) % BUCKETS]; }

static void* remember(int ours, void* address, size_t size) {
  if (!ours || !address) return address;
  Block* block = __libc_malloc(sizeof(Block));
  pthread_mutex_lock(&lock);
  *block = (Block){*bucket(address), address, size};
  *bucket(address) = block;
  held_bytes += size;
  pthread_mutex_unlock(&lock);
  return address;
}

static void forget(void* address) {
  pthread_mutex_lock(&lock);
  Block** link = bucket(address);
  while (*link && (*link)->address != address) link = &(*link)->next;
  Block* block = *link;
  if (block) {
    *link = block->next;
    held_bytes -= block->size;
  }
  pthread_mutex_unlock(&lock);
  __libc_free(block);
}

void* malloc(size_t size) { return fails(FROM_MEDVOX, size) ? NULL : remember(FROM_MEDVOX, __libc_malloc(size), size); }

void* calloc(size_t count, size_t size) {
  return fails(FROM_MEDVOX, count * size) ? NULL : remember(FROM_MEDVOX, __libc_calloc(count, size), count * size);
}

void* realloc(void* address, size_t size) {
  if (fails(FROM_MEDVOX, size)) return NULL;
  forget(address);
  return remember(FROM_MEDVOX, __libc_realloc(address, size), size);
}

int posix_memalign(void** address, size_t alignment, size_t size) {
  *address = fails(FROM_MEDVOX, size) ? NULL : remember(FROM_MEDVOX, __libc_memalign(alignment, size), size);
  return *address ? 0 : ENOMEM;
}

void free(void* address) {
  forget(address);
  __libc_free(address);
}
