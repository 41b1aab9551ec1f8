import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.executor.impl.XxlJobSimpleExecutor;
import com.xxl.job.core.handler.annotation.XxlJob;
import com.xxl.job.core.log.XxlJobFileAppender;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A shop's jobs, which know nothing of pintuan. Each says on standard output what becomes of it. */
public class Jobs {
    /** Takes the admin's address, the token, the app's name and a port. */
    public static void main(String[] args) throws Exception {
        keepCallbacksHere();
        var executor = new XxlJobSimpleExecutor();
        executor.setAdminAddresses(args[0]);
        executor.setAccessToken(args[1]);
        executor.setAppname(args[2]);
        executor.setIp("127.0.0.1");
        executor.setPort(Integer.parseInt(args[3]));
        executor.setLogPath("logs");
        executor.setXxlJobBeanList(List.of(new Jobs()));
        executor.start();
        Runtime.getRuntime().addShutdownHook(new Thread(executor::destroy));
        Thread.currentThread().join();
    }

    /** From 3.3.0 to 3.4.0, callbacks that have failed are kept under /data, whatever the log's path is. A test must not write there. */
    static void keepCallbacksHere() throws IllegalAccessException {
        for (var field : XxlJobFileAppender.class.getDeclaredFields()) {
            if (field.getName().equals("callbackLogPath")) {
                field.setAccessible(true);
                field.set(null, "logs/callbacklogs");
            }
        }
    }

    @XxlJob("echo")
    public void echo() {
        XxlJobHelper.handleSuccess("job %d, shard %d of %d: %s".formatted(
                XxlJobHelper.getJobId(), XxlJobHelper.getShardIndex(), XxlJobHelper.getShardTotal(), XxlJobHelper.getJobParam()));
    }

    @XxlJob("fail")
    public void fail() {
        throw new IllegalStateException("库存不足" + "!".repeat(60_000));
    }

    /** Works until the file that its parameter names exists. */
    @XxlJob("await")
    public void await() throws InterruptedException {
        var file = Path.of(XxlJobHelper.getJobParam());
        System.out.println("started " + file.getFileName());
        XxlJobHelper.log("等待 <{}>", file.getFileName());
        try {
            while (!Files.exists(file)) {
                Thread.sleep(20);
            }
        } catch (InterruptedException e) {
            System.out.println("interrupted " + file.getFileName());
            throw e;
        }
        XxlJobHelper.log("found it");
        System.out.println("finished " + file.getFileName());
    }

    @XxlJob("chatter")
    public void chatter() {
        for (int line = 0; line < 3000; line++) {
            XxlJobHelper.log("line {} {}", line, "账单<>".repeat(50));
        }
    }
}
