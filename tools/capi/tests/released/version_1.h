// Interface version 1 as it was released. Never edit it.
#ifndef THRONG_H
#define THRONG_H
#include <stddef.h>
#include <stdint.h>
#define THRONG_INTERFACE_VERSION 1
#define THRONG_STRIDE_PACKED 0
#define THRONG_STRIDE_PADDED 1
enum ThrongStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_STATUS_OK = 0,
    THRONG_STATUS_BAD_POINTER = 1,
    THRONG_STATUS_SHORT_BUFFER = 2,
    THRONG_STATUS_BAD_HANDLE = 3,
    THRONG_STATUS_STALE_INSTANCE = 4,
    THRONG_STATUS_BAD_VALUE = 5,
    THRONG_STATUS_MISMATCH = 6,
    THRONG_STATUS_NOT_FOUND = 7,
    THRONG_STATUS_NO_ROUTE = 8,
    THRONG_STATUS_IO = 9,
    THRONG_STATUS_BAD_ARCHIVE = 10,
    THRONG_STATUS_BAD_SAVE = 11,
    THRONG_STATUS_UNSUPPORTED = 12,
    THRONG_STATUS_BUSY = 13,
    THRONG_STATUS_PANIC = 14,
    THRONG_STATUS_OUT_OF_MEMORY = 15,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongStatus ThrongStatus;
#else
typedef uint32_t ThrongStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_KIND_GRAPH = 1,
    THRONG_KIND_CLIP = 2,
    THRONG_KIND_JOINT = 3,
    THRONG_KIND_SKIN = 4,
    THRONG_KIND_MORPH_SET = 5,
    THRONG_KIND_NAME = 6,
    THRONG_KIND_PROPERTY = 7,
    THRONG_KIND_PARAMETER = 8,
    THRONG_KIND_STATE = 9,
    THRONG_KIND_CHOICE = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongKind ThrongKind;
#else
typedef uint32_t ThrongKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongType
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_TYPE_NONE = 0,
    THRONG_TYPE_FLOAT = 1,
    THRONG_TYPE_VEC2 = 2,
    THRONG_TYPE_VEC3 = 3,
    THRONG_TYPE_VEC4 = 4,
    THRONG_TYPE_ROTATION = 5,
    THRONG_TYPE_BOOL = 6,
    THRONG_TYPE_INT = 7,
    THRONG_TYPE_SPRITE_FRAME = 8,
    THRONG_TYPE_TEXT = 9,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongType ThrongType;
#else
typedef uint32_t ThrongType;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongBackend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_BACKEND_FASTEST = 0,
    THRONG_BACKEND_PORTABLE = 1,
    THRONG_BACKEND_AVX2 = 2,
    THRONG_BACKEND_AVX512 = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongBackend ThrongBackend;
#else
typedef uint32_t ThrongBackend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongRootSpace
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_ROOT_SPACE_LOCAL = 0,
    THRONG_ROOT_SPACE_LOCAL_EXACT = 1,
    THRONG_ROOT_SPACE_CLIP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongRootSpace ThrongRootSpace;
#else
typedef uint32_t ThrongRootSpace;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongThreads
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_THREADS_CALLER = 0,
    THRONG_THREADS_POOL = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongThreads ThrongThreads;
#else
typedef uint32_t ThrongThreads;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongVerb
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_VERB_PLAY = 1,
    THRONG_VERB_QUEUE = 2,
    THRONG_VERB_PAUSE = 3,
    THRONG_VERB_RESUME = 4,
    THRONG_VERB_STOP = 5,
    THRONG_VERB_SEEK = 6,
    THRONG_VERB_SEEK_SILENTLY = 7,
    THRONG_VERB_SEEK_REPLAYING = 8,
    THRONG_VERB_RESET = 9,
    THRONG_VERB_TRAVEL = 10,
    THRONG_VERB_TRAVEL_OR_TELEPORT = 11,
    THRONG_VERB_START_STATE = 12,
    THRONG_VERB_SET_PHASE = 13,
    THRONG_VERB_SET_TIME_SCALE = 14,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongVerb ThrongVerb;
#else
typedef uint32_t ThrongVerb;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongLoopMode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_LOOP_MODE_AS_BAKED = 0,
    THRONG_LOOP_MODE_NONE = 1,
    THRONG_LOOP_MODE_LINEAR = 2,
    THRONG_LOOP_MODE_PING_PONG = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongLoopMode ThrongLoopMode;
#else
typedef uint32_t ThrongLoopMode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongPlaces
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_PLACES_ALL = 0,
    THRONG_PLACES_AT_SLOTS = 1,
    THRONG_PLACES_COMPACTED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongPlaces ThrongPlaces;
#else
typedef uint32_t ThrongPlaces;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_EVENT_KIND_OTHER = 0,
    THRONG_EVENT_KIND_METHOD = 1,
    THRONG_EVENT_KIND_SPAN_BEGIN = 2,
    THRONG_EVENT_KIND_SPAN_END = 3,
    THRONG_EVENT_KIND_AUDIO_START = 4,
    THRONG_EVENT_KIND_FINISHED = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongEventKind ThrongEventKind;
#else
typedef uint32_t ThrongEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_FORMAT_ROWS = 0,
    THRONG_FORMAT_COLUMNS = 1,
    THRONG_FORMAT_HALF_ROWS = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongFormat ThrongFormat;
#else
typedef uint32_t ThrongFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
enum ThrongSpace
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    THRONG_SPACE_MODEL = 0,
    THRONG_SPACE_LOCAL = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongSpace ThrongSpace;
#else
typedef uint32_t ThrongSpace;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus
typedef struct {
    uint64_t bits;
} ThrongArchive;
typedef uint64_t ThrongId;
typedef struct {
    ThrongId parent;
    double length;
    ThrongKind kind;
    ThrongType value_type;
    uint32_t index;
    uint32_t target_count;
    const char *name;
} ThrongInfo;
typedef struct {
    uint64_t bits;
} ThrongCrowd;
typedef struct {
    uint32_t slot;
    uint32_t generation;
} ThrongInstance;
typedef void (*ThrongJob)(void *batch, uint32_t index);
typedef void (*ThrongParallelFor)(void *user, ThrongJob job, void *batch, uint32_t count);
typedef struct {
    ThrongInstance instance;
    ThrongVerb verb;
    ThrongLoopMode loop_mode;
    ThrongId target;
    double value;
    double speed;
    double fade;
} ThrongRequest;
typedef struct {
    ThrongPlaces places;
    const ThrongInstance *instances;
    size_t count;
} ThrongSelection;
typedef struct {
    uint64_t transitions;
    uint64_t stalled;
    uint64_t events;
    uint64_t dropped_events;
} ThrongStepReport;
typedef struct {
    float rotation[4];
    float translation[3];
    float scale[3];
} ThrongRootMotion;
typedef struct {
    ThrongId state;
    double phase;
} ThrongState;
typedef struct {
    ThrongId clip;
    double time;
    uint32_t playing;
    uint32_t queued;
} ThrongPlayer;
typedef struct {
    ThrongInstance instance;
    ThrongEventKind kind;
    uint32_t argument_count;
    ThrongId name;
    ThrongId target;
    ThrongId origin;
    double position;
    double offset;
    float gain;
    float weight;
    uint32_t correction;
    uint32_t reserved;
} ThrongEvent;
typedef struct {
    ThrongType value_type;
    uint32_t reserved;
    int64_t integer;
    double numbers[4];
    const char *text;
    size_t text_size;
} ThrongArgument;
typedef struct {
    uint64_t bits;
} ThrongPalette;
typedef struct {
    float rows[12];
} ThrongMatrix;
typedef struct {
    uint64_t bits;
} ThrongSnapshot;
#define THRONG_NONE 0
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus
uint32_t throng_interface_version(void);
const char *throng_error_message(void);
ThrongStatus throng_archive_open(const char *path, ThrongArchive *archive);
ThrongStatus throng_archive_open_bytes(const void *bytes, size_t size, ThrongArchive *archive);
ThrongStatus throng_archive_verify(ThrongArchive archive);
ThrongStatus throng_archive_destroy(ThrongArchive archive);
ThrongStatus throng_archive_find(ThrongArchive archive,
                                 ThrongKind kind,
                                 ThrongId within,
                                 const char *name,
                                 ThrongId *id);
ThrongStatus throng_archive_list(ThrongArchive archive,
                                 ThrongKind kind,
                                 ThrongId within,
                                 ThrongId *ids,
                                 size_t capacity,
                                 size_t *count);
ThrongStatus throng_archive_describe(ThrongArchive archive,
                                     ThrongId id,
                                     ThrongInfo *info,
                                     size_t info_size);
ThrongStatus throng_crowd_create_with_graph(ThrongArchive archive,
                                            ThrongId graph,
                                            ThrongCrowd *crowd);
ThrongStatus throng_crowd_create_with_player(ThrongArchive archive, ThrongCrowd *crowd);
ThrongStatus throng_crowd_destroy(ThrongCrowd crowd);
ThrongStatus throng_crowd_spawn(ThrongCrowd crowd, ThrongInstance *instances, size_t count);
ThrongStatus throng_crowd_despawn(ThrongCrowd crowd, const ThrongInstance *instances, size_t count);
ThrongStatus throng_crowd_get_instances(ThrongCrowd crowd,
                                        ThrongInstance *instances,
                                        size_t capacity,
                                        size_t *count);
ThrongStatus throng_crowd_get_slot_count(ThrongCrowd crowd, size_t *count);
ThrongStatus throng_crowd_set_backend(ThrongCrowd crowd, ThrongBackend backend);
ThrongStatus throng_crowd_set_root_space(ThrongCrowd crowd, ThrongRootSpace space);
ThrongStatus throng_crowd_set_threads(ThrongCrowd crowd, ThrongThreads threads);
ThrongStatus throng_crowd_set_job_system(ThrongCrowd crowd,
                                         ThrongParallelFor parallel_for,
                                         void *user,
                                         uint32_t workers);
ThrongStatus throng_crowd_request(ThrongCrowd crowd,
                                  const ThrongRequest *requests,
                                  size_t request_size,
                                  size_t count,
                                  size_t *done);
ThrongStatus throng_crowd_set_parameter(ThrongCrowd crowd,
                                        ThrongId parameter,
                                        ThrongSelection selection,
                                        ThrongType value_type,
                                        const void *values,
                                        size_t count);
ThrongStatus throng_crowd_get_values(ThrongCrowd crowd,
                                     ThrongId id,
                                     ThrongSelection selection,
                                     ThrongType value_type,
                                     void *values,
                                     size_t capacity);
ThrongStatus throng_crowd_get_written(ThrongCrowd crowd,
                                      ThrongId property,
                                      ThrongSelection selection,
                                      uint8_t *written,
                                      size_t capacity);
ThrongStatus throng_crowd_advance(ThrongCrowd crowd,
                                  double seconds,
                                  ThrongStepReport *report,
                                  size_t report_size);
ThrongStatus throng_crowd_get_root_motion(ThrongCrowd crowd,
                                          ThrongSelection selection,
                                          ThrongRootMotion *motions,
                                          size_t capacity);
ThrongStatus throng_crowd_get_states(ThrongCrowd crowd,
                                     ThrongSelection selection,
                                     ThrongState *states,
                                     size_t state_size,
                                     size_t capacity);
ThrongStatus throng_crowd_get_players(ThrongCrowd crowd,
                                      ThrongSelection selection,
                                      ThrongPlayer *players,
                                      size_t player_size,
                                      size_t capacity);
ThrongStatus throng_crowd_take_events(ThrongCrowd crowd,
                                      ThrongEvent *events,
                                      size_t event_size,
                                      size_t capacity,
                                      size_t *count);
ThrongStatus throng_crowd_get_arguments(ThrongCrowd crowd,
                                        size_t event,
                                        ThrongArgument *arguments,
                                        size_t argument_size,
                                        size_t capacity,
                                        size_t *count);
ThrongStatus throng_palette_create_with_skin(ThrongArchive archive,
                                             ThrongId skin,
                                             ThrongFormat format,
                                             size_t stride,
                                             ThrongPalette *palette);
ThrongStatus throng_palette_create_with_joints(ThrongArchive archive,
                                               ThrongSpace space,
                                               ThrongFormat format,
                                               size_t stride,
                                               ThrongPalette *palette);
ThrongStatus throng_palette_create_with_sockets(ThrongArchive archive,
                                                const ThrongId *joints,
                                                const ThrongMatrix *offsets,
                                                size_t count,
                                                ThrongFormat format,
                                                size_t stride,
                                                ThrongPalette *palette);
ThrongStatus throng_palette_get_layout(ThrongPalette palette, size_t *matrices, size_t *stride);
ThrongStatus throng_palette_destroy(ThrongPalette palette);
ThrongStatus throng_crowd_pose(ThrongCrowd crowd,
                               ThrongPalette palette,
                               ThrongSelection selection,
                               const ThrongMatrix *world,
                               size_t world_count,
                               void *out,
                               size_t out_size);
ThrongStatus throng_crowd_get_morph_weights(ThrongCrowd crowd,
                                            ThrongSelection selection,
                                            float *weights,
                                            size_t capacity);
ThrongStatus throng_snapshot_create(ThrongSnapshot *snapshot);
ThrongStatus throng_snapshot_destroy(ThrongSnapshot snapshot);
ThrongStatus throng_crowd_snapshot(ThrongCrowd crowd, ThrongSnapshot snapshot);
ThrongStatus throng_crowd_restore(ThrongCrowd crowd, ThrongSnapshot snapshot);
ThrongStatus throng_crowd_set_resimulating(ThrongCrowd crowd, uint32_t on);
ThrongStatus throng_crowd_save(ThrongCrowd crowd, void *bytes, size_t capacity, size_t *size);
ThrongStatus throng_crowd_load(ThrongCrowd crowd, const void *bytes, size_t size);
#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
#endif  /* THRONG_H */
