package site

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tblgen/tblgen/internal/site/playground"
)

// The limits of a request.
const (
	readLimit   = 10 * time.Second
	runLimit    = 10 * time.Second
	maxHeaders  = 16 << 10
	maxRunning  = 2
	writeMargin = 10 * time.Second
)

// policy lets a page load nothing but the site's own files.
const policy = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Server serves the last good site, and tells its open pages when that changes or a target has errors.
type Server struct {
	// Answer is playground.Answer for a caller that can give up. It must stop its work when the context ends.
	Answer func(ctx context.Context, request []byte) ([]byte, error)

	mu     sync.Mutex
	files  Files
	status status
}

// status is what open pages ask for.
type status struct {
	Version string `json:"version"`
	Errors  string `json:"errors"`
}

// Show makes a site the one that is served. The server keeps the map.
func (s *Server) Show(files Files) {
	Engine{Server: "run"}.AddTo(files)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files, s.status = files, status{Version: rand.Text()}
}

// Fail has pages show some errors, over the last good site.
func (s *Server) Fail(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Errors = err.Error()
}

// Serve serves on a loopback listener until the context ends.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	_, port, err := net.SplitHostPort(l.Addr().String())
	if err != nil {
		return err
	}
	running := make(chan struct{}, maxRunning)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", s.file)
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		_, now := s.now()
		text, _ := json.Marshal(now) // strings always can be
		send(w, ".json", text)
	})
	mux.HandleFunc("POST /run", func(w http.ResponseWriter, r *http.Request) { s.run(w, r, running) })
	server := &http.Server{
		Handler: guard(port, mux), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: readLimit, WriteTimeout: readLimit + runLimit + writeMargin, IdleTimeout: time.Minute, MaxHeaderBytes: maxHeaders,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports what matters
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard refuses a request that a page of another site could have caused. Such a site can have its own name
// resolve to this machine, so the Host counts too.
func guard(port string, next http.Handler) http.Handler {
	hosts := []string{"127.0.0.1:" + port, "localhost:" + port}
	if port == "80" {
		hosts = append(hosts, "127.0.0.1", "localhost")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		host := strings.ToLower(r.Host)
		switch {
		case !slices.Contains(hosts, host):
			http.Error(w, "this server answers only to "+hosts[0]+" and "+hosts[1], http.StatusForbidden)
		case slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool { return strings.ToLower(origin) != "http://"+host }):
			http.Error(w, "this server answers only its own pages", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) now() (Files, status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files, s.status
}

// contentTypes does not depend on the machine, as package mime does.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml", ".json": "application/json",
}

func send(w http.ResponseWriter, extension string, text []byte) {
	w.Header().Set("Content-Type", contentTypes[extension])
	_, _ = w.Write(text) // if the client has gone, there is no one to tell
}

func (s *Server) file(w http.ResponseWriter, r *http.Request) {
	files, now := s.now()
	name := r.URL.Path[1:]
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	} else if files[name+"/index.html"] != nil {
		http.Redirect(w, r, "/"+name+"/", http.StatusFound)
		return
	}
	text := files[name]
	if text == nil {
		http.NotFound(w, r)
		return
	}
	if path.Ext(name) == ".html" {
		live := fmt.Sprintf(`<script src="/assets/live.js" data-version="%s" defer></script></head>`, now.Version)
		text = bytes.Replace(text, []byte("</head>"), []byte(live), 1)
	}
	send(w, path.Ext(name), text)
}

func (s *Server) run(w http.ResponseWriter, r *http.Request, running chan struct{}) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "send application/json", http.StatusUnsupportedMediaType)
		return
	}
	request, err := io.ReadAll(http.MaxBytesReader(w, r.Body, playground.MaxRequest))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		http.Error(w, fmt.Sprintf("a request can have at most %d KiB", playground.MaxRequest>>10), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil || !json.Valid(request) {
		http.Error(w, "the request is not JSON", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), runLimit)
	defer cancel()
	var answer []byte
	select {
	case running <- struct{}{}:
		answer, err = s.Answer(ctx, request)
		<-running
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("this took more than %v, and was stopped; tblgen check has no such limit", runLimit)
	}
	if err != nil {
		answer, _ = json.Marshal(playground.Response{Failed: true, Messages: err.Error()}) // strings always can be
	}
	send(w, ".json", answer)
}
