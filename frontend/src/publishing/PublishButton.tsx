import { Badge, Button } from "@mantine/core";
import { IconCheck, IconCloudUpload } from "@tabler/icons-react";
import { useCommand } from "../commands/useCommand";
import { counted } from "../ui/figures";
import { askToPublish } from "./PublishDialog";
import { useUnpublished } from "./queries";

export function PublishButton() {
  const { data } = useUnpublished();
  useCommand("publish", askToPublish);
  const count = data?.changes.length ?? 0;
  const isPublished = !!data?.version && !count;
  return (
    <Button
      size="compact-xs"
      my="auto"
      mr={8}
      px={8}
      flex="none"
      variant={count ? "light" : "default"}
      aria-label={count ? `Publish ${counted(count, "change")}` : undefined}
      title={data?.version ? `Version ${data.version} is in force` : "Nothing has been published yet"}
      leftSection={isPublished ? <IconCheck size={14} /> : <IconCloudUpload size={14} />}
      rightSection={
        count > 0 && (
          <Badge size="xs" px={5}>
            {count}
          </Badge>
        )
      }
      onClick={askToPublish}
    >
      {isPublished ? "Published" : "Publish"}
    </Button>
  );
}
