// Draws a token each second, from logits that stand in for a model's.
#include <picosampler.h>

static picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(64, 0, 0)];

void setup() {
    Serial.begin(115200);
    picosampler_init_llama2c(sampler, sizeof sampler, 64, 0, 0, 0.8f, 0.9f, 42);
}

void loop() {
    const float logits[] = {0.5f, 2.0f, -1.0f, 1.25f};
    uint32_t token;
    picosampler_status status = picosampler_sample(sampler, logits, 4, &token);
    if (status == PICOSAMPLER_OK) {
        Serial.println(token);
    } else {
        char message[256];
        picosampler_message(status, sampler, message, sizeof message);
        Serial.println(message);
    }
    delay(1000);
}
