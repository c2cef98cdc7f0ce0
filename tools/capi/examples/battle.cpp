// An army marches, fights and falls under a moving camera. The near get whole poses, the middle
// share theirs, and the far get samples for the posing shader. battle.rs does the same in Rust.
// Usage: battle battle.throng SOLDIERS FRAMES

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <throng.h>

#include "helpers.hpp"

namespace {

constexpr double kTick = 1.0 / 60;
constexpr uint32_t kRankLength = 256;
constexpr ThrongSelection kNear{THRONG_PLACES_NEAR, nullptr, 0};
constexpr ThrongSelection kMiddle{THRONG_PLACES_MIDDLE, nullptr, 0};
constexpr ThrongSelection kFar{THRONG_PLACES_FAR, nullptr, 0};
constexpr ThrongSelection kLeaders{THRONG_PLACES_LEADERS, nullptr, 0};

ThrongSelection compacted(const std::vector<ThrongInstance> &list) {
    return {THRONG_PLACES_COMPACTED, list.data(), list.size()};
}

// What the game decides in a frame, without Throng.
struct Orders {
    std::vector<float> speeds, significance;
    std::vector<ThrongInstance> attacking, falling, cheering;
};

void give(Orders &orders, const std::vector<ThrongInstance> &army, uint32_t frame) {
    auto &[speeds, significance, attacking, falling, cheering] = orders;
    speeds.clear(), significance.clear(), attacking.clear(), falling.clear(), cheering.clear();
    for (const ThrongInstance soldier : army) {
        const uint32_t slot = soldier.slot, beat = frame + slot * 7;
        speeds.push_back(beat % 240 < 120 ? static_cast<float>(1 + slot % 4) : 0);
        const uint32_t file = (slot + frame) % kRankLength, rank = slot / kRankLength;
        significance.push_back(file < 32 ? 0 : 1 / static_cast<float>(file + rank));
        if (beat % 240 == 150) {
            (slot % 16 == 0 ? falling : slot % 16 == 1 ? cheering : attacking).push_back(soldier);
        }
    }
}

struct Tally {
    size_t events = 0, poses = 0, sample_bytes = 0;
};

class Battle {
public:
    Battle(const char *path, uint32_t soldiers) : army_(soldiers), yes_(soldiers, 1) {
        must(throng_archive_open(path, &archive_));
        const ThrongId graph = find(archive_, THRONG_KIND_GRAPH, "knight");
        speed_ = find(archive_, THRONG_KIND_PARAMETER, "speed", graph);
        attack_ = find(archive_, THRONG_KIND_PARAMETER, "attack", graph);
        dead_ = find(archive_, THRONG_KIND_PARAMETER, "dead", graph);
        cheer_.clip = find(archive_, THRONG_KIND_MONTAGE, "cheer", graph);
        must(throng_crowd_create_with_graph(archive_, graph, &crowd_));
        must(throng_crowd_spawn(crowd_, army_.data(), army_.size()));
        must(throng_crowd_reserve_montages(crowd_, army_.size()));
        vary();

        budget_.near_count = soldiers / 50;
        budget_.middle_count = soldiers / 10;
        size_t matrices = 0, stride = 0;
        must(throng_palette_create_with_joints(archive_, THRONG_SPACE_MODEL, THRONG_FORMAT_ROWS,
                                               THRONG_STRIDE_PADDED, &palette_));
        must(throng_palette_get_layout(palette_, &matrices, &stride));
        near_.resize(budget_.near_count * stride / sizeof(Line));
        middle_.resize(budget_.middle_count * stride / sizeof(Line));
        groups_.resize(budget_.middle_count);
    }

    void step(const Orders &orders) {
        must(throng_crowd_set_parameter(crowd_, speed_, kEveryone, THRONG_TYPE_FLOAT,
                                        orders.speeds.data(), orders.speeds.size()));
        must(throng_crowd_set_parameter(crowd_, attack_, compacted(orders.attacking),
                                        THRONG_TYPE_BOOL, yes_.data(), yes_.size()));
        must(throng_crowd_set_parameter(crowd_, dead_, compacted(orders.falling), THRONG_TYPE_BOOL,
                                        yes_.data(), yes_.size()));
        must(throng_crowd_play_montage(crowd_, compacted(orders.cheering), &cheer_, sizeof cheer_));
        must(throng_crowd_advance(crowd_, kTick, nullptr, 0));
        for (size_t taken = taken_.size(); taken == taken_.size(); tally_.events += taken) {
            must(throng_crowd_take_events(crowd_, taken_.data(), sizeof taken_[0], taken_.size(),
                                          &taken));
        }
    }

    void draw(const Orders &orders) {
        size_t leaders = 0, size = 0;
        const void *samples = nullptr;
        must(throng_crowd_choose_tiers(crowd_, &budget_, sizeof budget_, orders.significance.data(),
                                       orders.significance.size(), 0));
        must(throng_crowd_pose(crowd_, palette_, kNear, nullptr, 0, near_.data(),
                               near_.size() * sizeof(Line)));
        must(throng_crowd_share(crowd_, kMiddle, 1.0 / 30, 0.125F, groups_.data(), groups_.size(),
                                &leaders));
        must(throng_crowd_pose(crowd_, palette_, kLeaders, nullptr, 0, middle_.data(),
                               middle_.size() * sizeof(Line)));
        must(throng_crowd_get_samples(crowd_, kFar, &samples, &size));
        tally_.poses += leaders;
        tally_.sample_bytes += size;
    }

    const std::vector<ThrongInstance> &army() const { return army_; }
    const Tally &tally() const { return tally_; }

private:
    // Poses are written fastest to whole cache lines.
    struct alignas(64) Line {
        std::array<char, 64> bytes;
    };

    void vary() {
        std::vector<float> phases;
        std::vector<uint8_t> left_handed;
        for (const ThrongInstance soldier : army_) {
            phases.push_back(static_cast<float>(soldier.slot * 37 % 64) / 64);
            left_handed.push_back(soldier.slot % 10 == 0 ? 1 : 0);
        }
        must(throng_crowd_set_variation(crowd_, find(archive_, THRONG_KIND_VARIATION, "phase"),
                                        kEveryone, THRONG_TYPE_FLOAT, phases.data(),
                                        phases.size()));
        must(throng_crowd_set_variation(crowd_, find(archive_, THRONG_KIND_VARIATION, "mirrored"),
                                        kEveryone, THRONG_TYPE_BOOL, left_handed.data(),
                                        left_handed.size()));
    }

    std::vector<ThrongInstance> army_;
    Tally tally_;
    Archive archive_;
    Crowd crowd_;
    Palette palette_;
    ThrongId speed_, attack_, dead_;
    ThrongMontage cheer_{};
    ThrongBudget budget_{};
    std::vector<uint8_t> yes_;
    std::array<ThrongEvent, 256> taken_{};
    std::vector<Line> near_, middle_;
    std::vector<uint32_t> groups_;
};

} // namespace

int main(int count, char **arguments) try {
    if (count != 4) {
        throw std::runtime_error("usage: battle battle.throng SOLDIERS FRAMES");
    }
    Battle battle(arguments[1], static_cast<uint32_t>(std::stoul(arguments[2])));
    Orders orders;
    std::vector<std::chrono::duration<double, std::milli>> times(std::stoul(arguments[3]));
    for (uint32_t frame = 0; frame < times.size(); frame++) {
        give(orders, battle.army(), frame);
        const auto start = std::chrono::steady_clock::now();
        battle.step(orders);
        battle.draw(orders);
        times[frame] = std::chrono::steady_clock::now() - start;
    }
    std::sort(times.begin(), times.end());
    const auto [events, poses, sample_bytes] = battle.tally();
    std::printf("%zu events, %zu shared poses, %zu bytes of samples\n", events, poses,
                sample_bytes);
    std::fprintf(stderr, "the median frame took %.3f ms\n", times.at(times.size() / 2).count());
    return EXIT_SUCCESS;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
