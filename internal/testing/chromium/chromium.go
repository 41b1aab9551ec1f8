// Package chromium gives tests a real browser, which reaches only loopback.
package chromium

import (
	"context"
	"fmt"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// Context returns that of the package's one browser, in which to open windows. It needs [testenv.Main].
func Context(t testing.TB) context.Context { return shared(t).ctx }

type browser struct {
	ctx  context.Context
	stop context.CancelFunc
}

func (b browser) Kill() { b.stop() }

var shared = testenv.Shared(func(dir string) (browser, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.UserDataDir(dir), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(testenv.Timeout))
	// Otherwise Chromium drops the clicks and keys that come before a page's first frame.
	options = append(options, chromedp.Flag("allow-pre-commit-input", true))
	// Fewer processes, and no new frame for each page, cut the processor time of a page load.
	options = append(options, chromedp.Flag("in-process-gpu", true), chromedp.Flag("disable-software-rasterizer", true),
		chromedp.Flag("disable-site-isolation-trials", true), chromedp.Flag("enable-features", "NetworkServiceInProcess2"),
		chromedp.Flag("disable-features", "Translate,RenderDocument,SpareRendererForSitePerProcess,PaintHolding"))
	if shell, err := exec.LookPath("chromium-headless-shell"); err == nil { // Debian's, which takes half the time of a whole browser
		options = append(options, chromedp.ExecPath(shell))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	if err := chromedp.Do(ctx); err != nil {
		stop()
		return browser{}, fmt.Errorf("start Chromium, which `make deps` installs: %w", err)
	}
	return browser{ctx, stop}, nil
})
