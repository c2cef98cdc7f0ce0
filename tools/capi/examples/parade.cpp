// Players walk and then salute on the program's own threads. Half-way, the crowd is saved and
// loaded into another, which keeps to one thread and must stay the same.
// Usage: parade guard.throng

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <throng.h>

#include "helpers.hpp"
#include "thread_pool.hpp"

namespace {

constexpr size_t kGuards = 1000;
constexpr size_t kEventRoom = 256;
constexpr uint32_t kWorkers = 3;
constexpr double kTick = 0.05;

void line_up(ThrongArchive archive, ThrongCrowd crowd) {
    const ThrongId walk = find(archive, THRONG_KIND_CLIP, "walk");
    const ThrongId salute = find(archive, THRONG_KIND_CLIP, "salute");
    std::vector<ThrongInstance> guards(kGuards);
    must(throng_crowd_spawn(crowd, guards.data(), guards.size()));

    std::vector<ThrongRequest> requests;
    for (const ThrongInstance guard : guards) {
        ThrongRequest request{};
        request.instance = guard;
        request.verb = THRONG_VERB_PLAY;
        request.target = walk;
        request.loop_mode = THRONG_LOOP_MODE_NONE;
        request.speed = 1 + static_cast<double>(guard.slot) / kGuards;
        requests.push_back(request);
        request.verb = THRONG_VERB_QUEUE;
        request.target = salute;
        requests.push_back(request);
    }
    size_t done = 0;
    must(throng_crowd_request(crowd, requests.data(), sizeof(ThrongRequest), requests.size(),
                              &done));
}

// The name and the arguments of an event, which has that index among those last taken.
std::string label(ThrongArchive archive, ThrongCrowd crowd, const ThrongEvent &event,
                  size_t index) {
    ThrongInfo name;
    must(throng_archive_describe(archive, event.name, &name, sizeof name));
    std::vector<ThrongArgument> arguments;
    fill(arguments, [&](ThrongArgument *items, size_t capacity, size_t *count) {
        return throng_crowd_get_arguments(crowd, index, items, sizeof *items, capacity, count);
    });
    std::string text = name.name;
    for (const ThrongArgument &argument : arguments) {
        text.append(" ").append(argument.text, argument.text_size);
    }
    return text;
}

// Counts the waiting events by their labels.
void tally(ThrongArchive archive, ThrongCrowd crowd, std::map<std::string, int> &counts) {
    std::vector<ThrongEvent> events(kEventRoom);
    size_t count = 0;
    do {
        must(throng_crowd_take_events(crowd, events.data(), sizeof events[0], kEventRoom, &count));
        for (size_t index = 0; index < count; index++) {
            counts[label(archive, crowd, events[index], index)]++;
        }
    } while (count == kEventRoom);
}

std::vector<float> step_and_pose(ThrongCrowd crowd, ThrongPalette palette) {
    size_t matrices = 0;
    size_t stride = 0;
    must(throng_palette_get_layout(palette, &matrices, &stride));
    std::vector<float> poses(kGuards * stride / sizeof(float));
    must(throng_crowd_advance(crowd, kTick, nullptr, 0));
    must(throng_crowd_pose(crowd, palette, kEveryone, nullptr, 0, poses.data(), kGuards * stride));
    return poses;
}

void parade(const std::vector<char> &bytes) {
    ThreadPool pool(kWorkers);
    Archive archive;
    Palette palette;
    Crowd crowd;
    Crowd twin;
    must(throng_archive_open_bytes(bytes.data(), bytes.size(), &archive));
    must(throng_palette_create_with_joints(archive, THRONG_SPACE_MODEL, THRONG_FORMAT_COLUMNS,
                                           THRONG_STRIDE_PADDED, &palette));
    must(throng_crowd_create_with_player(archive, &crowd));
    must(throng_crowd_create_with_player(archive, &twin));
    must(throng_crowd_set_job_system(crowd, ThreadPool::parallel_for, &pool, kWorkers));
    line_up(archive, crowd);

    std::map<std::string, int> counts;
    for (int tick = 0; tick < 10; tick++) {
        step_and_pose(crowd, palette);
    }
    tally(archive, crowd, counts);

    std::vector<char> save;
    fill(save, [&](char *items, size_t capacity, size_t *size) {
        return throng_crowd_save(crowd, items, capacity, size);
    });
    must(throng_crowd_load(twin, save.data(), save.size()));

    std::vector<float> poses;
    int alike = 0;
    for (int tick = 0; tick < 30; tick++) {
        poses = step_and_pose(crowd, palette);
        alike += poses == step_and_pose(twin, palette) ? 1 : 0;
    }
    tally(archive, crowd, counts);

    std::vector<float> glows(kGuards);
    must(throng_crowd_get_values(crowd, find(archive, THRONG_KIND_PROPERTY, "Lamp:glow"), kEveryone,
                                 THRONG_TYPE_FLOAT, glows.data(), glows.size()));

    for (const auto &[label, count] : counts) {
        std::printf("%s: %d\n", label.c_str(), count);
    }
    const float *last_column = &poses[poses.size() - 4];
    std::printf("the last guard's hand is %.2f out and %.2f up, and its lamp is at %.2f\n",
                double{last_column[0]}, double{last_column[1]}, double{glows.back()});
    std::printf("%d of 30 frames were the same on one thread\n", alike);
    std::printf("the pool did %u jobs\n", unsigned{pool.jobs_done()});
}

} // namespace

int main(int argc, char **argv) {
    try {
        std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
        if (!file) {
            throw std::runtime_error("give the path of an archive");
        }
        parade({std::istreambuf_iterator<char>(file), {}});
    } catch (const std::exception &error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
