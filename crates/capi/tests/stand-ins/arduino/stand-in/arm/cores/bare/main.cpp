#include "Arduino.h"

int main() {
    for (setup();;) loop();
}
