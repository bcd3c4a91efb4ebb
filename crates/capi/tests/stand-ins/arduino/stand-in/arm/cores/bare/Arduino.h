/* As much of Arduino as the example uses. */
#pragma once

static const struct {
    void begin(long) const {}
    template <typename T> void println(T) const {}
} Serial = {};

inline void delay(long) {}
void setup();
void loop();
