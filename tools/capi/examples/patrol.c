// Guards that are driven by a graph patrol for a second and salute, and are then rolled back.
// Usage: patrol guard.throng

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <throng.h>

enum { GUARDS = 200, TICKS_PER_SECOND = 60, EVENT_ROOM = 32 };

static const ThrongSelection EVERYONE = {THRONG_PLACES_ALL, NULL, 0};

typedef struct {
    ThrongArchive archive;
    ThrongCrowd crowd;
    ThrongId graph;
    ThrongId footstep;
    ThrongInstance guards[GUARDS];
    // By slot, as are the footsteps.
    ThrongMatrix bodies[GUARDS];
    int footsteps[GUARDS];
} Game;

static void must(ThrongStatus status) {
    if (status != THRONG_STATUS_OK) {
        fprintf(stderr, "error: %s\n", throng_error_message());
        exit(EXIT_FAILURE);
    }
}

static ThrongId find(const Game *game, ThrongKind kind, ThrongId within, const char *name) {
    ThrongId id = THRONG_NONE;
    must(throng_archive_find(game->archive, kind, within, name, &id));
    return id;
}

// The guards stand a metre apart, and every other one walks twice as fast.
static void start(Game *game, const char *path) {
    must(throng_archive_open(path, &game->archive));
    game->graph = find(game, THRONG_KIND_GRAPH, THRONG_NONE, "guard");
    game->footstep = find(game, THRONG_KIND_NAME, THRONG_NONE, "footstep");
    must(throng_crowd_create_with_graph(game->archive, game->graph, &game->crowd));
    must(throng_crowd_spawn(game->crowd, game->guards, GUARDS));

    float paces[GUARDS];
    for (int slot = 0; slot < GUARDS; slot++) {
        game->bodies[slot] = (ThrongMatrix){{1, 0, 0, (float)slot, 0, 1, 0, 0, 0, 0, 1, 0}};
        paces[slot] = (float)(1 + slot % 2);
    }
    const ThrongId pace = find(game, THRONG_KIND_PARAMETER, game->graph, "pace");
    must(throng_crowd_set_parameter(game->crowd, pace, EVERYONE, THRONG_TYPE_FLOAT, paces, GUARDS));
}

static void tick(Game *game) {
    must(throng_crowd_advance(game->crowd, 1.0 / TICKS_PER_SECOND, NULL, 0));

    // These guards never turn, so their axes are the world's.
    ThrongRootMotion motions[GUARDS];
    must(throng_crowd_get_root_motion(game->crowd, EVERYONE, motions, GUARDS));
    for (int slot = 0; slot < GUARDS; slot++) {
        for (int axis = 0; axis < 3; axis++) {
            game->bodies[slot].rows[4 * axis + 3] += motions[slot].translation[axis];
        }
    }

    ThrongEvent events[EVENT_ROOM];
    size_t count = 0;
    do {
        must(throng_crowd_take_events(game->crowd, events, sizeof *events, EVENT_ROOM, &count));
        for (size_t index = 0; index < count; index++) {
            game->footsteps[events[index].instance.slot] += events[index].name == game->footstep;
        }
    } while (count == EVENT_ROOM);
}

static void play_a_second(Game *game) {
    for (int ticks = 0; ticks < TICKS_PER_SECOND; ticks++) {
        tick(game);
    }
}

static ThrongStatus send_all(const Game *game, const char *state) {
    const ThrongId target = find(game, THRONG_KIND_STATE, game->graph, state);
    ThrongRequest requests[GUARDS];
    for (int index = 0; index < GUARDS; index++) {
        requests[index] = (ThrongRequest){
            .instance = game->guards[index], .verb = THRONG_VERB_TRAVEL, .target = target};
    }
    size_t done = 0;
    return throng_crowd_request(game->crowd, requests, sizeof *requests, GUARDS, &done);
}

// To the centimetre, and never as "-0.00".
static double shown(float metres) { return round((double)metres * 100) / 100 + 0.0; }

// Poses one joint of two guards, as a game would to draw what they hold.
static void show(const Game *game, ThrongPalette hand) {
    const ThrongInstance seen[] = {game->guards[7], game->guards[2]};
    const ThrongSelection selection = {THRONG_PLACES_COMPACTED, seen, 2};
    ThrongMatrix hands[2];
    ThrongState states[2];
    must(
        throng_crowd_pose(game->crowd, hand, selection, game->bodies, GUARDS, hands, sizeof hands));
    must(throng_crowd_get_states(game->crowd, selection, states, sizeof *states, 2));

    for (int index = 0; index < 2; index++) {
        ThrongInfo state;
        must(throng_archive_describe(game->archive, states[index].state, &state, sizeof state));
        const uint32_t slot = seen[index].slot;
        const float *rows = hands[index].rows;
        printf("  guard %u: %s, %d footsteps, hand at %.2f %.2f %.2f\n", (unsigned)slot, state.name,
               game->footsteps[slot], shown(rows[3]), shown(rows[7]), shown(rows[11]));
    }
}

static void show_refusal(ThrongStatus status) {
    printf("  status %u: %s\n", (unsigned)status, throng_error_message());
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: patrol ARCHIVE\n");
        return EXIT_FAILURE;
    }
    if (throng_interface_version() < THRONG_INTERFACE_VERSION) {
        fprintf(stderr, "error: the library is older than this program's header\n");
        return EXIT_FAILURE;
    }
    static Game game;
    start(&game, argv[1]);

    const ThrongId joint = find(&game, THRONG_KIND_JOINT, THRONG_NONE, "Hand");
    const ThrongMatrix grip = {{1, 0, 0, 0, 0, 1, 0, -0.1F, 0, 0, 1, 0}};
    ThrongPalette hand;
    must(throng_palette_create_with_sockets(game.archive, &joint, &grip, 1, THRONG_FORMAT_ROWS,
                                            THRONG_STRIDE_PACKED, &hand));

    puts("After patrolling:");
    play_a_second(&game);
    show(&game, hand);

    ThrongSnapshot patrolling;
    must(throng_snapshot_create(&patrolling));
    must(throng_crowd_snapshot(game.crowd, patrolling));

    puts("After saluting:");
    must(send_all(&game, "Salute"));
    play_a_second(&game);
    show(&game, hand);

    puts("No transition leads back:");
    show_refusal(send_all(&game, "Patrol"));

    puts("After rolling back:");
    must(throng_crowd_restore(game.crowd, patrolling));
    show(&game, hand);

    puts("Mistakes:");
    ThrongMatrix one;
    show_refusal(throng_crowd_pose(game.crowd, hand, EVERYONE, NULL, 0, &one, sizeof one));
    show_refusal(throng_crowd_spawn(game.crowd, NULL, 1));
    must(throng_crowd_despawn(game.crowd, game.guards, 1));
    show_refusal(throng_crowd_despawn(game.crowd, game.guards, 1));
    must(throng_crowd_destroy(game.crowd));
    show_refusal(throng_crowd_advance(game.crowd, 0, NULL, 0));

    must(throng_snapshot_destroy(patrolling));
    must(throng_palette_destroy(hand));
    must(throng_archive_destroy(game.archive));
    return EXIT_SUCCESS;
}
