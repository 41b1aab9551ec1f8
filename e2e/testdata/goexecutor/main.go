// Goexecutor is a shop's job on xxl-job-executor-go, which knows nothing of pintuan.
// It takes the admin's address, the token, the app's name and a port.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	xxl "github.com/xxl-job/xxl-job-executor-go"
)

func main() {
	executor := xxl.NewExecutor(xxl.ServerAddr(os.Args[1]), xxl.AccessToken(os.Args[2]), xxl.RegistryKey(os.Args[3]), xxl.ExecutorIp("127.0.0.1"), xxl.ExecutorPort(os.Args[4]))
	executor.Init()
	executor.RegTask("bill", func(_ context.Context, call *xxl.RunReq) string {
		time.Sleep(100 * time.Millisecond) // so that calls which come together overlap
		fmt.Printf("billed %s\n", call.ExecutorParams)
		return fmt.Sprintf("job %d: %s", call.JobID, call.ExecutorParams)
	})
	// The library's own server would listen on every interface.
	http.HandleFunc("/run", executor.RunTask)
	http.HandleFunc("/beat", executor.Beat)
	http.HandleFunc("/idleBeat", executor.IdleBeat)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[4], nil))
}
