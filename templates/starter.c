// A starter bot in C. It already plays both games, and every idea in it can be bettered. Build it with:
//
//   clang --target=wasm32-wasi -O2 bot.c -o bot.wasm
//
// On Debian or Ubuntu that needs clang, lld, wasi-libc and libclang-rt-dev-wasm32; elsewhere, the WASI SDK.
// Each line of standard input is a view as JSON. Answer with one line. To log, print to stderr.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JOKER = 56, NONE = -1, MOST = 64 };

typedef struct { int size, at[MOST]; } List;

// Where the value of one of the view's own keys starts. Events have keys of the same names, deeper down.
static const char *find(const char *view, const char *key) {
    size_t length = strlen(key);
    int depth = 0;
    for (const char *c = view; *c; c++) {
        if (*c == '{' || *c == '[') depth++;
        if (*c == '}' || *c == ']') depth--;
        if (*c != '"') continue;
        if (depth == 1 && !strncmp(c + 1, key, length) && !strncmp(c + 1 + length, "\":", 2))
            return c + length + 3;
        for (c++; *c != '"'; c++)
            if (*c == '\\') c++;
    }
    fprintf(stderr, "the view has no %s\n", key);
    abort();
}

static int number(const char *view, const char *key) { return atoi(find(view, key)); }

static int is(const char *view, const char *key, const char *text) {
    const char *value = find(view, key) + 1;
    return !strncmp(value, text, strlen(text)) && value[strlen(text)] == '"';
}

// A list of numbers, with NONE for null.
static List list(const char *view, const char *key) {
    List items = {0};
    for (const char *c = find(view, key); *c != ']' && c[1] != ']' && items.size < MOST;) {
        c++;
        items.at[items.size++] = *c == 'n' ? NONE : atoi(c);
        c += strcspn(c, ",]");
    }
    return items;
}

static int has(const List *items, int wanted) {
    for (int i = 0; i < items->size; i++)
        if (items->at[i] == wanted) return 1;
    return 0;
}

// A move is the rank to play, from 1 (ace) to 13 (king).
static int steal_the_pile(const char *view) {
    List legal = list(view, "legal"), tops = list(view, "tops"), centre = list(view, "centre");
    int me = number(view, "seat");
    for (int seat = 0; seat < tops.size; seat++)  // Idea: "piles" shows which pile is the best one to steal.
        if (seat != me && has(&legal, tops.at[seat])) return tops.at[seat];
    for (int i = 0; i < legal.size; i++)
        if (has(&centre, legal.at[i])) return legal.at[i];
    return legal.at[rand() % legal.size];  // Idea: "history" shows which ranks are safe on top.
}

// What a move means depends on the phase. The aim is to win exactly as many tricks as you bid.
static int pili_pili(const char *view) {
    List legal = list(view, "legal");  // in ascending order
    if (is(view, "phase", "bid")) {
        // With n players, about one card in n wins. Idea: "mission" may make low cards win instead.
        List hand = list(view, "hand");
        int strong = 0, best = legal.at[0], weak = JOKER - JOKER / number(view, "players");
        for (int i = 0; i < hand.size; i++) strong += hand.at[i] > weak;
        for (int i = 0; i < legal.size; i++)
            if (abs(legal.at[i] - strong) < abs(best - strong)) best = legal.at[i];
        return best;
    }
    if (is(view, "phase", "play") || is(view, "phase", "joker")) {  // Idea: "trick" holds the cards to beat.
        int me = number(view, "seat");
        List won = list(view, "won"), bids = list(view, "bids");
        return legal.at[won.at[me] < bids.at[me] ? legal.size - 1 : 0];
    }
    return legal.at[rand() % legal.size];  // "pass" asks for a card, and "name" for a seat
}

int main(void) {
    char *view = NULL;
    size_t room = 0;
    while (getline(&view, &room, stdin) > 0) {
        if (*find(view, "new_game") == 't') srand(strtoull(find(view, "seed"), NULL, 10));
        printf("%d\n", is(view, "game", "steal-the-pile") ? steal_the_pile(view) : pili_pili(view));
        fflush(stdout);
    }
}
