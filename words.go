package main

import (
	"errors"
	"fmt"
	"slices"
)

type language int

const (
	english language = iota
	chinese
)

// A phrase is one piece of text in both languages, indexed by language. It also
// implements error, so that the cause of a failure can be shown in the player's
// language.
type phrase [2]string

func (p phrase) Error() string { return p[english] }

// with uses p as a Sprintf format, and returns the result in both languages. If an
// argument is itself a phrase, each language gets its own translation of it.
func (p phrase) with(args ...any) phrase {
	for lang, format := range p {
		translated := slices.Clone(args)
		for i, arg := range args {
			if inner, ok := arg.(phrase); ok {
				translated[i] = inner[lang]
			}
		}
		p[lang] = fmt.Sprintf(format, translated...)
	}
	return p
}

// The Chinese of these four phrases is exactly that of the original, including its
// punctuation.
var (
	msgScore      = phrase{"Score: %d", "分数：%d"}
	msgMoves      = phrase{"Moves: %d", "操作次数：%d"}
	msgEmptyCells = phrase{"Empty cells: %d", "剩余空间：%d"}
	msgGameOver   = phrase{"Game over, press Q to quit", "游戏结束,按Q键退出"}
)

var (
	msgWon              = phrase{"You win", "你赢了"}
	msgWonAndGameOver   = phrase{"%s. %s", "%s。%s"}.with(msgWon, msgGameOver)
	msgRestartPrompt    = phrase{"Discard this game? (Y/N)", "放弃本局？(Y/N)"}
	msgPoints           = phrase{"Merge points: %d", "合并得分：%d"}
	msgPointsAndBest    = phrase{"Merge points: %d (best %d)", "合并得分：%d（最高 %d）"}
	msgRules            = phrase{"Rules: %s", "规则：%s"}
	msgTooSmall         = phrase{"Window too small: needs %dx%d or %dx%d", "窗口太小：需要 %dx%d 或 %dx%d"}
	msgNotSaved         = phrase{"Not saved: %s", "未保存：%s"}
	msgPreviousNotSaved = phrase{"The previous game was not saved: %s", "上一局未保存：%s"}
	msgBestNotSaved     = phrase{"Best score not saved: %s", "最高分未保存：%s"}
	msgSeed             = phrase{"Seed: %d", "种子：%d"}
	msgSkipped          = phrase{"Skipped %s: %s", "已跳过 %s：%s"}
	msgNotMoved         = phrase{"Could not move the game to the folder %s: %s", "无法将该局移入 %s 文件夹：%s"}
	msgSaved            = phrase{"Game saved. To continue, start again and press C, or use -continue.", "游戏已保存。再次启动后按C键，或使用 -continue，即可继续。"}
	msgSuspended        = phrase{"Suspended. Type fg to return to the game. U undoes a move.", "游戏已暂停。输入 fg 可回到游戏。在游戏中按U键可撤销一步。"}
	msgNoTerminal       = phrase{
		"go2048: stdin is not a terminal, so keys do not arrive as you press them.\nRun the game in a terminal (ssh -t, docker run -it, winpty), or pipe moves in.",
		"go2048：标准输入不是终端，按键无法即时送达。\n请在终端中运行（ssh -t、docker run -it、winpty），或通过管道输入操作。",
	}

	msgSavedGame    = phrase{"Saved game %d of %d, %s", "存档 %d，共 %d 个，%s"}
	msgOldGame      = phrase{"Old game %d of %d, %s", "旧存档 %d，共 %d 个，%s"}
	msgNewGame      = phrase{"New game", "新游戏"}
	msgStartedFrom  = phrase{"The game you started from", "你按C键之前玩的那一局"}
	msgPressCAgain  = phrase{"Press C again to switch games", "再按一次C键即可切换游戏"}
	msgNoSave       = phrase{"No saved game", "没有存档"}
	msgNoOtherSave  = phrase{"No other saved game", "没有其他存档"}
	msgNoUnfinished = phrase{"No unfinished game", "没有未完成的存档"}

	helpMove          = phrase{"Arrows move", "方向键 移动"}
	helpNothingToUndo = phrase{"R restart   Esc quit", "R 重新开始   Esc 退出"}
	helpAfterMove     = phrase{"U undo   R restart   Esc quit", "U 撤销   R 重新开始   Esc 退出"}
	helpAfterRestart  = phrase{"U undo restart   Esc quit", "U 撤销重新开始   Esc 退出"}
	helpContinue      = phrase{"C continue a saved game", "C 继续已保存的游戏"}
	helpShowOld       = phrase{"C show old games", "C 查看旧存档"}
	helpNext          = phrase{"C next game", "C 下一个存档"}
	helpAnswer        = phrase{"Y new game    Other keys cancel", "Y 新游戏      其他键 取消"}

	hintAim         = phrase{"Merge equal tiles to make 2048", "合并相同的方块，目标是 2048"}
	hintScore       = phrase{"Score is the largest tile", "分数是最大方块的数值"}
	hintKeepPlaying = phrase{"Keep playing for a larger tile", "可以继续玩，合成更大的方块"}
	hintWinEndsGame = phrase{"These rules end the game at 2048", "此规则下，合成 2048 后游戏结束"}
)

// These phrases say why a game could not be saved or loaded, or why a best score could not
// be read or saved.
var (
	errNoHome      = phrase{"no home folder", "没有主目录"}
	errNotAFolder  = phrase{"not a folder", "不是文件夹"}
	errBrokenLink  = phrase{"broken link", "符号链接已失效"}
	errNotAFile    = phrase{"not a regular file", "不是普通文件"}
	errTooLarge    = phrase{"over 10 MiB", "超过 10 MiB"}
	errNotASave    = phrase{"not a go2048 save in UTF-8", "不是 UTF-8 编码的 go2048 存档"}
	errNewerFormat = phrase{"format %d needs a newer go2048", "格式 %d 需要更新版本的 go2048"}
	errBadHeader   = phrase{"header damaged or cut off", "文件头损坏或不完整"}
	errBadValue    = phrase{"bad %s %.24q", "%s 的值 %.24q 无效"}
	errBadMove     = phrase{"move %d, %q, cannot be played", "第 %d 步 %q 无法执行"}
	errNotUTF8     = phrase{"not UTF-8", "不是 UTF-8 编码"}
	errBadScore    = phrase{"bad score %.24q", "得分 %.24q 无效"}
)

// causeOf returns the innermost error of err as a phrase. That leaves out the file
// path, which could fill the line and hide the cause. Error text from the operating
// system is not translated.
func causeOf(err error) phrase {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if known, ok := err.(phrase); ok {
		return known
	}
	return phrase{err.Error(), err.Error()}
}
