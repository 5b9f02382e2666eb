package site

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tblgen/tblgen/internal/site/playground"
)

func TestServer(t *testing.T) {
	s := &Server{Answer: func(_ context.Context, request []byte) ([]byte, error) { return playground.Answer(request), nil }}
	s.Show(Files{"index.html": []byte("<head></head>good"), "t/index.html": []byte("target")})
	s.Fail(errors.New("target.toml:1:1: <wrong>"))
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- s.Serve(t.Context(), l) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	own, json := l.Addr().String(), "Content-Type: application/json"
	_, port, _ := net.SplitHostPort(own)
	for _, c := range []struct {
		path, body string
		headers    []string
		status     int
		want       string
	}{
		{"/", "", nil, 200, "live.js"},
		{"/t", "", nil, 200, "target"},
		{"/status", "", nil, 200, `target.toml:1:1: \u003cwrong`},
		{"/", "", []string{"Host: localhost:" + port}, 200, "good"},
		{"/", "", []string{"Host: other.invalid:" + port}, 403, "answers only to"},
		{"/", "", []string{"Host: localhost:1"}, 403, "answers only to"},
		{"/", "", []string{"Filler: " + strings.Repeat("x", 2*maxHeaders)}, 431, ""},
		{"/server.go", "", nil, 404, ""},
		{"/%2e%2e/site/server.go", "", nil, 404, ""},
		{"/run", `{"rules": "nme = 1"}`, []string{json, "Origin: http://" + own}, 200, "target.toml:1:1"},
		{"/run", "{}", []string{json, "Origin: http://other.invalid"}, 403, "its own pages"},
		{"/run", "{}", []string{json, "Origin: http://127.0.0.1:1"}, 403, "its own pages"},
		{"/run", "{}", []string{json, "Origin: null"}, 403, "its own pages"},
		{"/run", "{}", []string{"Content-Type: text/plain"}, 415, ""},
		{"/run", "{", []string{json}, 400, "not JSON"},
		{"/run", `"` + strings.Repeat("x", playground.MaxRequest) + `"`, []string{json}, 413, "at most 1024 KiB"},
	} {
		r, _ := http.NewRequestWithContext(t.Context(), map[bool]string{true: "GET", false: "POST"}[c.body == ""], "http://"+own+c.path, strings.NewReader(c.body))
		for _, header := range c.headers {
			name, value, _ := strings.Cut(header, ": ")
			if r.Header.Set(name, value); name == "Host" {
				r.Host = value
			}
		}
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); response.StatusCode != c.status || !strings.Contains(string(text), c.want) {
			t.Errorf("%s %.60q: %d %s", c.path, c.headers, response.StatusCode, text)
		}
	}
}

func TestRunsAreStoppedAtTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{Answer: func(ctx context.Context, _ []byte) ([]byte, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		for _, free := range []int{1, 0} { // whether it runs or waits for its turn
			w, r, start := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), "POST", "/run", strings.NewReader("{}")), time.Now()
			r.Header.Set("Content-Type", "application/json")
			if s.run(w, r, make(chan struct{}, free)); time.Since(start) != runLimit || !strings.Contains(w.Body.String(), "more than 10s") {
				t.Errorf("after %v: %s", time.Since(start), w.Body)
			}
		}
	})
}
