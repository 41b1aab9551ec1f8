import com.xxl.job.core.biz.model.ReturnT;
import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.handler.impl.MethodJobHandler;
import com.xxl.job.core.log.XxlJobLogger;
import com.xxl.job.core.util.ShardingUtil;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The same jobs as in src/main, for xxl-job-core 2.2. There a handler returns its result, and cannot learn its job's id. */
public class Jobs {
    /** Takes the admin's address, the token, the app's name and a port. */
    public static void main(String[] args) throws Exception {
        var executor = new XxlJobExecutor();
        executor.setAdminAddresses(args[0]);
        executor.setAccessToken(args[1]);
        executor.setAppname(args[2]);
        executor.setIp("127.0.0.1");
        executor.setPort(Integer.parseInt(args[3]));
        executor.setLogPath("logs");
        for (var name : List.of("echo", "fail", "await", "chatter")) { // Only Spring would find them by their annotations.
            XxlJobExecutor.registJobHandler(name, new MethodJobHandler(new Jobs(), Jobs.class.getMethod(name, String.class), null, null));
        }
        executor.start();
        Runtime.getRuntime().addShutdownHook(new Thread(executor::destroy));
        Thread.currentThread().join();
    }

    public ReturnT<String> echo(String param) {
        var shard = ShardingUtil.getShardingVo();
        return new ReturnT<>(ReturnT.SUCCESS_CODE, "shard %d of %d: %s".formatted(shard.getIndex(), shard.getTotal(), param));
    }

    public ReturnT<String> fail(String param) {
        throw new IllegalStateException("库存不足" + "!".repeat(60_000));
    }

    /** Works until the file that its parameter names exists. */
    public ReturnT<String> await(String param) throws InterruptedException {
        var file = Path.of(param);
        System.out.println("started " + file.getFileName());
        XxlJobLogger.log("等待 <{}>", file.getFileName());
        try {
            while (!Files.exists(file)) {
                Thread.sleep(20);
            }
        } catch (InterruptedException e) {
            System.out.println("interrupted " + file.getFileName());
            throw e;
        }
        XxlJobLogger.log("found it");
        System.out.println("finished " + file.getFileName());
        return ReturnT.SUCCESS;
    }

    public ReturnT<String> chatter(String param) {
        for (int line = 0; line < 3000; line++) {
            XxlJobLogger.log("line {} {}", line, "账单<>".repeat(50));
        }
        return ReturnT.SUCCESS;
    }
}
