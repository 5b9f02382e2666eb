// Packs a picture in two formats, and reads both back, with stb's own SSE2 code.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { wide = 83, high = 45 };

static unsigned char packed[1 << 16];
static int size;

static void keep(void *unused, void *bytes, int n) { memcpy(packed + size, bytes, n), size += n; }

static void show(const unsigned char *p, int n) {
	unsigned sum = 0;
	while (n--) sum = sum * 31 + *p++;
	printf("%08x\n", sum);
}

int main(void) {
	static unsigned char picture[wide * high * 3];
	for (int i = 0; i < sizeof picture; i++) picture[i] = (i / 3 % wide) * (i / 3 / wide) >> (2 + i % 3);
	for (int format = 0; format < 3; format++) {
		size = 0;
		if (format == 0) stbi_write_png_to_func(keep, 0, wide, high, 3, picture, 0);
		else stbi_write_jpg_to_func(keep, 0, wide, high, 3, picture, format == 1 ? 95 : 60);
		show(packed, size);
		for (int channels = 1, w, h, n; channels <= 4; channels++) {
			show(stbi_load_from_memory(packed, size, &w, &h, &n, channels), wide * high * channels);
			show((void *)stbi_load_16_from_memory(packed, size, &w, &h, &n, channels), 2 * wide * high * channels);
		}
	}
}
