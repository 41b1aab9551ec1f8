package console_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/chromium"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// browser is a window in Shanghai, with cookies of its own. It says yes to every
// question. An error in a script, or a breach of the policy, fails the test.
type browser struct {
	t      testing.TB
	ctx    context.Context
	origin string
	// losing is set while the replies to its forms are lost.
	losing *atomic.Bool
}

// cacheable lets the browser keep a static file, so that it does not fetch six of them for each page.
type cacheable struct{ http.ResponseWriter }

func (w cacheable) WriteHeader(status int) {
	w.Header().Set("Cache-Control", "max-age=3600")
	w.ResponseWriter.WriteHeader(status)
}

// browse opens a window. expected are the patterns of other complaints that the test will cause.
func (s site) browse(expected ...string) browser {
	losing := new(atomic.Bool)
	expected = append(expected, "status of 4(03|04|22)", "ERR_EMPTY_RESPONSE") // Chromium sometimes logs a reply that loseReply has lost.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && losing.Load() { // as is the browser's own second try
			s.console.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		if strings.HasPrefix(r.URL.Path, "/static/") {
			w = cacheable{w}
		}
		s.console.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	origin := server.URL
	if s.delay > 0 {
		proxy := testenv.NewProxy(s.t, server.Listener.Addr().String())
		proxy.Delay(s.delay)
		origin = "http://" + proxy.Addr
	}
	ctx, closeWindow := chromedp.NewContext(chromium.Context(s.t), chromedp.WithNewBrowserContext())
	var listeners sync.WaitGroup
	s.t.Cleanup(func() { closeWindow(); listeners.Wait() })

	messages, questions := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	listeners.Go(func() {
		for m, err := range messages {
			if err == nil && (m.Type == "error" || m.Type == chromedp.ConsoleException) {
				assert.Regexp(s.t, strings.Join(expected, "|"), m.Text, "the browser complains")
			}
		}
	})
	listeners.Go(func() {
		for range questions {
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // or the test stalls
		}
	})
	_, err := chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Shanghai"})
	require.NoError(s.t, err)
	b := browser{s.t, ctx, origin, losing}
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return result
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(steps...))
}

func eval[T any](b browser, format string, args ...any) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
}

// load takes a step that leads to another page, and returns that page's status.
func (b browser) load(step chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Timeout)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, step)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b browser) open(path string) int {
	b.t.Helper()
	return b.load(chromedp.Navigate(b.origin + path))
}

// follow clicks what leads to another page.
func (b browser) follow(selector string) int {
	b.t.Helper()
	click := b.clickOn(selector)
	return b.load(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, _ = click(ctx, t) // the page may go before it answers
		return nil
	}))
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(b.clickOn(selector))
}

// clickOn waits until the mouse could reach an element, and returns a step that clicks it by script.
// A click at a measured place would miss if the page moved first, as it does when it updates or takes its autofocus.
func (b browser) clickOn(selector string) chromedp.Action[chromedp.Void] {
	b.t.Helper()
	b.until(fmt.Sprintf(`[document.querySelector(%q)].some((node) => {
		node.scrollIntoView({ block: "center" });
		const box = node.getClientRects()[0];
		return !node.disabled && node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) })`, selector))
	return chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{ const node = document.querySelector(%q); node.focus(); node.click() }`, selector),
		func(p *runtime.EvaluateParams) { p.UserGesture = new(true) })
}

// typeInto clicks an input, and presses keys.
func (b browser) typeInto(name, keys string) {
	b.t.Helper()
	b.do(b.clickOn(input(name)), chromedp.KeyEvent(keys))
}

// twice clicks a button, and again while the reply to that is on its way.
func (b browser) twice(selector string) {
	b.t.Helper()
	b.leave(fmt.Sprintf(`const button = document.querySelector(%q); button.click(); setTimeout(() => button.click(), 130)`, selector))
}

// loseReply clicks a button whose form reaches the console. The connection then breaks, and the browser shows its own error page.
func (b browser) loseReply(selector string) {
	b.t.Helper()
	click := b.clickOn(selector) // This waits for the page's own requests, whose replies must not be lost.
	b.losing.Store(true)
	defer b.losing.Store(false)
	b.do(click)
	b.until(`location.protocol === "chrome-error:"`)
}

// download clicks a link or a form's button, and returns the file that it asks for.
func (b browser) download(selector string) string {
	b.t.Helper()
	eval[bool](b, `window.file = null, !navigation.addEventListener("navigate", async (event) => {
		event.preventDefault();
		file = await (await fetch(event.destination.url)).text() }, { once: true })`)
	b.click(selector)
	b.until("file")
	return eval[string](b, "file")
}

func (b browser) back() {
	b.t.Helper()
	b.leave("history.back()")
}

// leave runs a script that leads to another page, however many loads are given up on the way.
func (b browser) leave(script string) {
	b.t.Helper()
	b.until(`addEventListener("pagehide", () => window.before = false), window.before = true`)
	_, _ = chromedp.Run(b.ctx, chromedp.Evaluate[bool]("{"+script+"; true}")) // the page may go before it answers
	b.until("!window.before")
}

// until waits for a condition to hold on a page that has settled, whatever pages the browser goes through by itself.
func (b browser) until(condition string) {
	b.t.Helper()
	testenv.Until(b.t, condition, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !document.body.ariaBusy && !!(`+condition+")"))
		return err == nil && holds
	})
}

func (b browser) value(name string) string {
	b.t.Helper()
	return eval[string](b, `document.querySelector(%q).value`, input(name))
}

// menu clicks a link of the menu, which on a phone has to be opened.
func (b browser) menu(selector string) {
	b.t.Helper()
	eval[bool](b, `document.querySelector("#menu").checkVisibility() || !document.querySelector(".menu").click()`)
	b.follow("#menu " + selector)
}

func input(name string) string { return fmt.Sprintf("[name=%q]", name) }

// fill takes pairs of an input's name and its value.
func (b browser) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		took := eval[string](b, `{
			const input = document.querySelector(%q);
			input.value = %q;
			for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
			input.value }`, input(pairs[i]), pairs[i+1])
		require.Equal(b.t, pairs[i+1], took)
	}
}

// signIn uses only the keyboard.
func (b browser) signIn(name string) browser {
	b.t.Helper()
	b.open("/campaigns")
	b.until(`document.activeElement.name === "user"`)
	b.do(chromedp.KeyEvent(name + kb.Tab + password))
	b.load(chromedp.KeyEvent(kb.Enter))
	b.sees("h1", "Campaigns")
	return b
}

// browseAs opens a window that has the cookies of a user who has signed in. It shows no page yet.
func (s site) browseAs(name string, expected ...string) browser {
	s.t.Helper()
	b := s.browse(expected...)
	cookie, token, _ := strings.Cut(s.signIn(name, password).header.Get("Cookie"), "=")
	b.setCookie(cookie, token)
	b.setCookie("pintuan_zone", "Asia/Shanghai")
	return b
}

func (b browser) setCookie(name, value string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, network.SetCookie, network.SetCookieParams{Name: name, Value: value, URL: b.origin})
	require.NoError(b.t, err)
}

// choose picks a sheet on the import's page.
func (b browser) choose(sheet string) {
	b.t.Helper()
	file := filepath.Join(b.t.TempDir(), "season.csv")
	require.NoError(b.t, os.WriteFile(file, []byte(sheet), 0o600))
	field := eval[*runtime.RemoteObject](b, `document.querySelector(%q)`, input("file")) // chromedp's own ids of nodes can be stale after a load.
	_, err := chromedp.Call(b.ctx, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{file}, ObjectID: field.ObjectID})
	require.NoError(b.t, err)
}

// preview chooses a sheet, and sends it.
func (b browser) preview(sheet string) {
	b.t.Helper()
	b.choose(sheet)
	b.click("#preview")
	b.until(`document.activeElement.id === "outcome" && document.activeElement.innerText`)
}

func (b browser) text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(eval[string](b, `document.querySelector(%q)?.innerText ?? ""`, selector)), " ")
}

func (b browser) sees(selector string, texts ...string) {
	b.t.Helper()
	shown := b.text(selector)
	for _, text := range texts {
		require.Contains(b.t, shown, text, selector)
	}
}

// comesToSee waits for the page to change by itself.
func (b browser) comesToSee(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector(%q)?.innerText.includes(%q)`, selector, text))
}
