// What a C++ program puts around the interface: exceptions, owners and lists.

#pragma once

#include <stdexcept>
#include <vector>

#include <throng.h>

constexpr ThrongSelection kEveryone{};

inline void must(ThrongStatus status) {
    if (status != THRONG_STATUS_OK) {
        throw std::runtime_error(throng_error_message());
    }
}

template <typename Handle, ThrongStatus (*Destroy)(Handle)> struct Owned : Handle {
    Owned() : Handle{} {}
    Owned(const Owned &) = delete;
    Owned &operator=(const Owned &) = delete;
    ~Owned() { Destroy(*this); }
};

using Archive = Owned<ThrongArchive, throng_archive_destroy>;
using Crowd = Owned<ThrongCrowd, throng_crowd_destroy>;
using Palette = Owned<ThrongPalette, throng_palette_destroy>;

// Makes a call that gives a list, and again with more room if that is needed.
template <typename Item, typename Call> void fill(std::vector<Item> &list, Call call) {
    size_t count = 0;
    list.resize(list.capacity());
    ThrongStatus status = call(list.data(), list.size(), &count);
    list.resize(count);
    if (status == THRONG_STATUS_SHORT_BUFFER) {
        status = call(list.data(), list.size(), &count);
    }
    must(status);
}

inline ThrongId find(ThrongArchive archive, ThrongKind kind, const char *name,
                     ThrongId within = THRONG_NONE) {
    ThrongId id = THRONG_NONE;
    must(throng_archive_find(archive, kind, within, name, &id));
    return id;
}
